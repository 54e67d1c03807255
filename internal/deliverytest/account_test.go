package deliverytest

import "testing"

func TestCheck(t *testing.T) {
	all := []uint32{1, 2, 3, 4}
	for name, c := range map[string]struct {
		taken          []uint32
		writer, reader Report
		kept           bool
	}{
		"all taken":                        {all, Report{0, 4}, Report{0, 4}, true},
		"both report":                      {[]uint32{1, 4}, Report{2, 4}, Report{2, 4}, true},
		"the writer missed an ack":         {[]uint32{1, 4}, Report{3, 4}, Report{2, 4}, true},
		"the writer died":                  {[]uint32{1, 3}, Report{}, Report{1, 3}, true},
		"the writer is silent":             {[]uint32{1, 4}, Report{0, 4}, Report{2, 4}, false},
		"the reader counts too few":        {[]uint32{1, 4}, Report{2, 4}, Report{1, 4}, false},
		"the reader counts what it took":   {[]uint32{1, 4}, Report{2, 4}, Report{3, 4}, false},
		"the writer reports a sample anew": {[]uint32{}, Report{5, 4}, Report{4, 4}, false},
		"a repeat":                         {[]uint32{1, 2, 2}, Report{2, 4}, Report{1, 2}, false},
	} {
		err := Account{Due: all, Changes: 4, Taken: c.taken, Writer: c.writer, Reader: c.reader}.Check()
		if (err == nil) != c.kept {
			t.Errorf("%s: %v", name, err)
		}
	}
}
