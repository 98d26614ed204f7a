kinds:
	person: {}
