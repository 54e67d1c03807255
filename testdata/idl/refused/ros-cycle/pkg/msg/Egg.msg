Hen hen
