string<=255 type_name
Field[] fields
