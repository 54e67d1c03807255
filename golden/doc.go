// Package golden tests zddsgen's output, which is committed in the packages below it.
//
// The test of the corpus builds a great deal of code, so it has a build tag:
//
//	go test -tags corpus -run TestCorpus ./golden
package golden

//go:generate go tool zddsgen -o features features/features.idl features/text.idl
//go:generate go tool zddsgen -o vectors ../testdata/vectors/collections.idl ../testdata/vectors/enums.idl ../testdata/vectors/evolution.idl ../testdata/vectors/extensibility.idl ../testdata/vectors/keys.idl ../testdata/vectors/mixes.idl ../testdata/vectors/optionals.idl ../testdata/vectors/primitives.idl ../testdata/vectors/strings.idl ../testdata/vectors/unions.idl
//go:generate go tool zddsgen -o cases ../testdata/idl/cases/appendable-older-sample.idl ../testdata/idl/cases/const-as-nested-bounds.idl ../testdata/idl/cases/const-negative-values.idl ../testdata/idl/cases/empty-sequence-no-padding.idl ../testdata/idl/cases/enum-explicit-values.idl ../testdata/idl/cases/inherited-members-first.idl ../testdata/idl/cases/keyhash-chosen-by-maximum-size.idl ../testdata/idl/cases/member-named-like-go-method.idl ../testdata/idl/cases/mutable-odd-member-sizes.idl ../testdata/idl/cases/optional-in-final-struct.idl ../testdata/idl/cases/same-name-in-two-modules.idl ../testdata/idl/cases/string-constant-keeps-spaces.idl ../testdata/idl/cases/union-label-shared-with-default.idl ../testdata/idl/cases/include-sibling-in-subfolder/main.idl
