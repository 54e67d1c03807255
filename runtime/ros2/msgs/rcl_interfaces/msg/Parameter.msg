string name
ParameterValue value
