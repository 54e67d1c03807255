package codegen

import (
	"bytes"
	"cmp"
	"go/format"
	"runtime"
	"sync"

	"github.com/dave/jennifer/jen"
)

// A piece is the head of a Go file, or some of its declarations.
type piece struct {
	text []byte
	err  error
}

// A formatter runs gofmt, which takes most of a run's time, on every processor.
// Its pieces are complete after Wait.
type formatter struct {
	sync.WaitGroup
	slots chan struct{}
}

func newFormatter() *formatter { return &formatter{slots: make(chan struct{}, runtime.GOMAXPROCS(0))} }

func (f *formatter) start(text []byte, err error) *piece {
	p := &piece{err: err}
	if err == nil {
		f.slots <- struct{}{}
		f.Go(func() {
			p.text, p.err = format.Source(text)
			<-f.slots
		})
	}
	return p
}

// declarations takes the declarations out of file, and starts formatting them.
func (f *formatter) declarations(file *jen.File) *piece {
	whole, err := drain(file)
	head, headErr := drain(file)
	return f.start(bytes.TrimPrefix(whole, head), cmp.Or(err, headErr))
}

// drain returns the text of file, unformatted, and leaves it with only its header and imports.
func drain(file *jen.File) ([]byte, error) {
	var text bytes.Buffer
	file.NoFormat = true
	err := file.Render(&text)
	file.Group = jen.NewFile("").Group
	return text.Bytes(), err
}

// join returns the file that pieces make up.
func join(pieces []*piece) ([]byte, error) {
	var texts [][]byte
	for i, p := range pieces {
		if p.err != nil {
			return nil, p.err
		}
		if i > 0 {
			texts = append(texts, []byte("\n"))
		}
		texts = append(texts, bytes.TrimSpace(p.text), []byte("\n"))
	}
	return bytes.Join(texts, nil), nil
}
