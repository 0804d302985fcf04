package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
)

// NetCDF-4 is HDF5, which only a C library reads. This file has ncdump print it as CDL, its text form, and reads that.

var (
	errStrangeCDL = errors.New("ncdump printed something that etd cannot follow")
	errNoNcdump   = errors.New("it is NetCDF-4, which needs ncdump from the NetCDF tools " +
		"(Debian: netcdf-bin, conda: libnetcdf); install them, or have it converted with 'nccopy -k cdf5'")
)

// dumpNetCDF4 returns the variables that fit a sheet, and writes their numbers out as a classic file has them.
func dumpNetCDF4(ctx context.Context, source string, numbers io.Writer) (*cdfContents, error) {
	header := &cdlParser{}
	if err := header.run(ctx, "-h", source); err != nil {
		return nil, err
	}
	var names []string
	for _, v := range header.variables {
		// A comma would divide the list.
		if len(header.longDimensions(v)) <= 1 && !strings.Contains(v.name, ",") {
			names = append(names, v.name)
		}
	}
	if names == nil {
		return &cdfContents{}, nil
	}
	slices.Sort(names)
	whole := &cdlParser{out: bufio.NewWriter(numbers)}
	// With these digits, every float and double is printed exactly.
	if err := whole.run(ctx, "-p", "9,17", "-v", strings.Join(slices.Compact(names), ","), source); err != nil {
		return nil, err
	}
	whole.variables = whole.filled
	return &whole.cdfContents, whole.out.Flush()
}

type cdlParser struct {
	cdfContents
	tokens cdlScanner
	// group is the path of the one that is being read, and empty at the top.
	group            string
	dimensionsByPath map[string]int
	variablesByPath  map[string]*cdfVariable

	filled  []*cdfVariable // those whose values have been read
	out     *bufio.Writer
	written int64
}

func (p *cdlParser) run(ctx context.Context, args ...string) error {
	command := exec.CommandContext(ctx, "ncdump", args...)
	var complaint bytes.Buffer
	command.Stderr = &complaint
	text, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); errors.Is(err, exec.ErrNotFound) {
		return errNoNcdump
	} else if err != nil {
		return err
	}
	parseErr := p.parse(text)
	_, _ = io.Copy(io.Discard, text) // so that ncdump can end, and say what went wrong
	err = command.Wait()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return fmt.Errorf("ncdump cannot read it (%w): %s", err, strings.Join(strings.Fields(complaint.String()), " "))
	}
	return parseErr
}

func (p *cdlParser) parse(text io.Reader) error {
	p.tokens = cdlScanner{in: bufio.NewReader(text)}
	p.dimensionsByPath = map[string]int{}
	p.variablesByPath = map[string]*cdfVariable{}
	p.tokens.until('{')
	section := ""
	for {
		var err error
		switch first := p.tokens.next(); {
		case first.mark == endOfText:
			return errStrangeCDL
		case first.mark == '}' && p.group == "":
			return nil
		case first.mark == '}':
			p.group = parentGroup(p.group)
		case first.mark == keyword && first.text == "group":
			p.group = path.Join(p.group, p.tokens.next().text)
			p.tokens.until('{')
			section = ""
		case first.mark == keyword:
			section = first.text
		case section == "data":
			err = p.readValues(p.variablesByPath[path.Join(p.group, first.text)])
		default:
			err = p.declare(section, append([]cdlToken{first}, p.tokens.until(';')...))
		}
		if err != nil {
			return err
		}
	}
}

func parentGroup(group string) string { return group[:max(strings.LastIndex(group, "/"), 0)] }

// declare takes in a statement of the header.
func (p *cdlParser) declare(section string, statement []cdlToken) error {
	colon := slices.IndexFunc(statement, func(t cdlToken) bool { return t.mark == ':' })
	switch {
	case colon > 0 && len(statement) > colon+2:
		if v := p.variablesByPath[path.Join(p.group, statement[colon-1].text)]; v != nil {
			v.addAttribute(statement[colon+1].text, statement[colon+2:])
		}
	case colon >= 0: // an attribute of the group
	case section == "dimensions":
		return p.declareDimension(statement)
	case section == "variables" && len(statement) >= 2:
		return p.declareVariable(statement)
	}
	return nil
}

// declareDimension reads "time = 3", or "time = UNLIMITED ; // (3 currently)".
func (p *cdlParser) declareDimension(statement []cdlToken) error {
	text := statement[len(statement)-1].text
	if text == "UNLIMITED" {
		text, _, _ = strings.Cut(strings.TrimLeft(p.tokens.restOfLine(), " /("), " ")
	}
	length, err := strconv.ParseInt(text, 10, 64)
	if err != nil || length < 0 {
		return errStrangeCDL
	}
	name := path.Join(p.group, statement[0].text)
	p.dimensionsByPath[name] = len(p.names)
	p.names = append(p.names, name)
	p.lengths = append(p.lengths, length)
	return nil
}

// declareVariable reads "float x(time, station)". It passes over the types that a file defines itself.
func (p *cdlParser) declareVariable(statement []cdlToken) error {
	kind := cdfTypeNamed(statement[0].text)
	if kind == 0 {
		return nil
	}
	v := newCDFVariable(statement[1].text)
	v.group = p.group
	v.kind = kind
	for _, name := range statement[2:] {
		dimension, found := p.findDimension(name.text)
		if !found {
			return errStrangeCDL
		}
		v.dimensions = append(v.dimensions, dimension)
	}
	p.variables = append(p.variables, v)
	p.variablesByPath[path.Join(p.group, v.name)] = v
	return nil
}

// findDimension takes a full path, or else looks in this group and then in those around it.
func (p *cdlParser) findDimension(name string) (int, bool) {
	group := p.group
	if strings.HasPrefix(name, "/") {
		group = ""
	}
	for {
		dimension, found := p.dimensionsByPath[path.Join(group, strings.TrimPrefix(name, "/"))]
		if found || group == "" {
			return dimension, found
		}
		group = parentGroup(group)
	}
}

// cdlSuffixes give the types of an attribute's numbers. Longer ones come before those that they end in.
var cdlSuffixes = []struct {
	text string
	kind cdfType
}{
	{"ULL", cdfUint64}, {"LL", cdfInt64}, {"UB", cdfUbyte}, {"US", cdfUshort}, {"U", cdfUint},
	{"b", cdfByte}, {"s", cdfShort}, {"f", cdfFloat},
}

// cutSuffix returns a number's digits and its type.
func cutSuffix(text string) (string, cdfType) {
	for _, suffix := range cdlSuffixes {
		if digits, found := strings.CutSuffix(text, suffix.text); found {
			return digits, suffix.kind
		}
	}
	if strings.ContainsAny(text, ".eNI") {
		return text, cdfDouble
	}
	return text, cdfInt
}

func (v *cdfVariable) addAttribute(name string, values []cdlToken) {
	for _, value := range values {
		if value.mark == quoted {
			v.texts[name] += value.text
			continue
		}
		digits, kind := cutSuffix(value.text)
		if cell, err := kind.appendCell(nil, digits); err == nil {
			v.numbers[name] = append(v.numbers[name], kind.number(cell))
			v.kinds[name] = kind
			if name == "_FillValue" {
				v.fill = digits
			}
		}
	}
}

// readValues reads the rest of "x = 1, 2, _ ;". The variable is nil if it is of a type that we pass over.
func (p *cdlParser) readValues(v *cdfVariable) error {
	if v == nil || len(p.longDimensions(v)) > 1 {
		p.tokens.skipValues()
		return nil
	}
	cells := int64(1)
	for _, dimension := range v.shape() {
		cells *= p.lengths[dimension]
	}
	v.begin = p.written
	v.stride = v.kind.size()
	var count int64
	if v.kind == cdfChar || v.kind == cdfString {
		v.words = p.readWords(v, cells)
		count = int64(len(v.words))
	} else {
		var err error
		if count, err = p.readNumbers(v); err != nil {
			return fmt.Errorf("variable %s: %w", v.name, err)
		}
	}
	if count != cells {
		return fmt.Errorf("variable %s: %w", v.name, errStrangeCDL)
	}
	p.filled = append(p.filled, v)
	return nil
}

func (p *cdlParser) readNumbers(v *cdfVariable) (count int64, err error) {
	var cell []byte
	for token := p.tokens.nextValue(); token.mark != ';'; token = p.tokens.nextValue() {
		digits := token.text
		if digits == "_" {
			digits = cmp.Or(v.fill, cdfTypes[v.kind].fill)
		}
		// Among the values, only NaNf and Infinityf have a suffix.
		if cell, err = v.kind.appendCell(cell[:0], strings.TrimSuffix(digits, "f")); err != nil {
			return 0, errStrangeCDL
		}
		if _, err := p.out.Write(cell); err != nil {
			return 0, err
		}
		p.written += int64(len(cell))
		count++
	}
	return count, nil
}

func (p *cdlParser) readWords(v *cdfVariable, cells int64) (words []string) {
	goesOn := false
	for token := p.tokens.nextValue(); token.mark != ';'; token = p.tokens.nextValue() {
		text := ""
		if token.mark == quoted {
			text = strings.TrimRight(token.text, "\x00")
		}
		if goesOn {
			words[len(words)-1] += text
		} else {
			words = append(words, text)
		}
		// ncdump breaks the letters of one text after each line end.
		goesOn = v.kind == cdfChar && strings.HasSuffix(text, "\n")
	}
	if v.kind != cdfChar || len(v.shape()) < len(v.dimensions) || len(words) != 1 {
		return words
	}
	// A variable with a letter for each row is printed as one text, without the empty ones at its end.
	const mostLetters = 1 << 24
	letters := make([]string, max(min(cells, mostLetters), 0))
	for i := range min(len(letters), len(words[0])) {
		letters[i] = strings.Trim(words[0][i:i+1], "\x00")
	}
	return letters
}
