wstring data
