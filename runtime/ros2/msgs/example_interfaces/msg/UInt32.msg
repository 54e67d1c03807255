uint32 data
