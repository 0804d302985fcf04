COPY (
  SELECT DATE '2023-06-01' AS t, clock::TIME AS clock, v::DOUBLE AS v
  FROM (VALUES ('23:50:00', 5), ('23:55:00', 6.5), ('24:00:00', 7)) AS readings(clock, v)
) TO 'duckdb.parquet';
