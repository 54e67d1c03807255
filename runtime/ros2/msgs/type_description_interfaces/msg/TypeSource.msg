string type_name
string encoding
string raw_file_contents
