string mode “auto”
string[] names [‘a’, ‘b’]
string said "“hello”"
