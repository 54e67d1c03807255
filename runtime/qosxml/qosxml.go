// Package qosxml reads QoS profiles from XML files: the OMG's DDS-XML, Connext's dialect of it, and Fast DDS's format.
//
// A profile starts from the specification's defaults, [qos.SpecWriter] and [qos.SpecReader].
// What it sets that zdds has no field for is returned as [Ignored].
package qosxml

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/zdds-go/zdds/runtime/qos"
)

// maxFileSize is the size in bytes of the largest file that is read.
const maxFileSize = 32 << 20

// Profiles are the profiles of some files. They are safe for concurrent use.
type Profiles struct {
	// profiles are in the order of the files.
	profiles []*node
	// named has profiles and named QoS by their full names. Fast DDS lets a writer's and a reader's share one.
	named     map[string][]*node
	variables map[string]string
}

// Ignored is a setting of a profile that zdds does not honour.
type Ignored struct {
	// Name is its element, as in "datawriter_qos/batch", or a built-in profile.
	Name string
	// File and Line are where it is set, or where a built-in profile is inherited from.
	File string
	Line int
}

func (i Ignored) String() string {
	return fmt.Sprintf("%s:%d: %s is not honoured", i.File, i.Line, i.Name)
}

// Load reads the profiles of some files. One may inherit from a profile of another.
func Load(paths ...string) (*Profiles, error) {
	var files []*file
	for _, path := range paths {
		data, err := read(path)
		if err != nil {
			return nil, err
		}
		files = append(files, &file{name: path, data: data})
	}
	return parse(files)
}

func read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	return data, errors.Join(err, f.Close())
}

// Parse reads the profiles of a file that is in memory. Its name is for messages.
func Parse(name string, data []byte) (*Profiles, error) {
	return parse([]*file{{name: name, data: data}})
}

// Names lists the profiles in the order of the files, each as "Library::Profile" if it is in a library.
func (p *Profiles) Names() []string {
	var names []string
	for _, profile := range p.profiles {
		if p.named[profile.name][0] == profile {
			names = append(names, profile.name)
		}
	}
	return names
}

// Writer returns the QoS that a profile gives to a writer of a topic. The profile's library may be left
// out if no other has one of that name. With no name, it is the default profile, or else the only one.
//
// The QoS is not validated: a policy that zdds refuses, such as coherent access, is refused when the writer is created.
func (p *Profiles) Writer(profile, topic string) (qos.Writer, []Ignored, error) {
	q, ignored, err := p.policies(writerSide, profile, topic)
	return q.writer, ignored, err
}

// Reader is like [Profiles.Writer], for a reader.
func (p *Profiles) Reader(profile, topic string) (qos.Reader, []Ignored, error) {
	q, ignored, err := p.policies(readerSide, profile, topic)
	return q.reader, ignored, err
}

func (p *Profiles) policies(side side, name, topic string) (policies, []Ignored, error) {
	profile, err := p.choose(side, name)
	if err != nil {
		return policies{}, nil, err
	}
	q := policies{writer: qos.SpecWriter(), reader: qos.SpecReader(), depth: 1}
	var ignored []Ignored
	for _, kind := range side.kinds() {
		settings, err := newResolver(p, kind).resolve(profile, topic)
		if err != nil {
			return policies{}, nil, err
		}
		for _, s := range settings.inOrder() {
			honoured, err := q.apply(side, kind, s, p)
			if err != nil {
				return policies{}, nil, err
			}
			if !honoured {
				ignored = append(ignored, s.ignored())
			}
		}
	}
	q.setHistory()
	return q, slices.Compact(ignored), nil
}
