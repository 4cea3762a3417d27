test:
	python3 -S -m unittest
