package dds

// Security is a set of DDS-Security plugins. Package security makes one.
type Security interface{ sealed() }
