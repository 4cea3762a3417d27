OK = True
N = 0
