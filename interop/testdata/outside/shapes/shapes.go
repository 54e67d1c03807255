package shapes

//go:generate go tool zddsgen shapes.idl
