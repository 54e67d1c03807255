package deliverytest

import "github.com/zdds-go/zdds/runtime/dds"

// Undelivered returns each report in an error from WaitAcked or Close.
func Undelivered(err error) (reports []*dds.UndeliveredError) {
	switch err := err.(type) { //nolint:errorlint // errors.As would find only the first
	case *dds.UndeliveredError:
		return []*dds.UndeliveredError{err}
	case interface{ Unwrap() error }:
		return Undelivered(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, part := range err.Unwrap() {
			reports = append(reports, Undelivered(part)...)
		}
	}
	return reports
}
