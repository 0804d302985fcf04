package sheet

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"path"

	"github.com/xuri/excelize/v2"
)

// Uncalculated stands for a formula that was saved without its result, and would otherwise pass for an empty cell.
const Uncalculated = "=(no saved result)"

// blankFormulas has, by row, the columns in which some sheet of a workbook has a formula without a result.
// Both count from 1.
type blankFormulas map[int][]int

// findBlankFormulas reads the sheets itself, since excelize tells of a formula only with the whole sheet in memory.
func findBlankFormulas(file string) (blankFormulas, error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	found := blankFormulas{}
	for _, part := range archive.File {
		if path.Base(path.Dir(part.Name)) != "worksheets" {
			continue
		}
		if err := found.addPart(part); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (b blankFormulas) addPart(part *zip.File) error {
	if has, err := hasFormulas(part); err != nil || !has {
		return err
	}
	in, err := part.Open()
	if err != nil {
		return err
	}
	defer in.Close()
	decoder := xml.NewDecoder(in)
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if start, is := token.(xml.StartElement); is && start.Name.Local == "c" {
			if err := b.addCell(decoder, &start); err != nil {
				return err
			}
		}
	}
}

func (b blankFormulas) addCell(decoder *xml.Decoder, start *xml.StartElement) error {
	var cell struct {
		Name    string  `xml:"r,attr"`
		Type    string  `xml:"t,attr"`
		Formula *string `xml:"f"`
		Value   *string `xml:"v"`
	}
	if err := decoder.DecodeElement(&cell, start); err != nil {
		return err
	}
	// The empty text is a result like any other.
	if cell.Formula == nil || cell.Value != nil && (*cell.Value != "" || cell.Type == "str") {
		return nil
	}
	if column, row, err := excelize.CellNameToCoordinates(cell.Name); err == nil {
		b[row] = append(b[row], column)
	}
	return nil
}

// hasFormulas spares most sheets the decoder, which is some thirty times as slow.
func hasFormulas(part *zip.File) (bool, error) {
	in, err := part.Open()
	if err != nil {
		return false, err
	}
	defer in.Close()
	tags := bufio.NewReader(in)
	for {
		tag, err := tags.ReadSlice('>')
		switch {
		case bytes.HasSuffix(tag, []byte("/f>")) || bytes.HasSuffix(tag, []byte(":f>")):
			return true, nil
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return false, err
		}
	}
}

// mark puts Uncalculated in those cells of a row. A column that has shown one in this sheet is not asked about again.
func (b blankFormulas) mark(book *excelize.File, sheet string, line int, cells []string, shown map[int]bool) {
	for _, column := range b[line] {
		// The row reaches at least to its last formula.
		if column > len(cells) || cells[column-1] != "" {
			continue
		}
		if !shown[column] {
			name, _ := excelize.CoordinatesToCellName(column, line)
			formula, _ := book.GetCellFormula(sheet, name) // on an error it is another sheet's
			shown[column] = formula != ""
		}
		if shown[column] {
			cells[column-1] = Uncalculated
		}
	}
}
