package idl

// Load compiles the files and ROS package folders at paths as one program.
//
// The error, if any, is the program's [Diagnostics], warnings included. The
// program is never nil, but after an error it has no files.
func Load(paths []string, opts Options) (*Program, error) {
	prog := &Program{}
	for _, path := range paths {
		prog.Diagnostics = append(prog.Diagnostics, Diagnostic{Pos: Position{File: path}, Message: "there is no parser yet"})
	}
	return prog, prog.Diagnostics.Err()
}
