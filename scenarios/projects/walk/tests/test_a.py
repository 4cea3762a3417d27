import unittest

import a


class Test(unittest.TestCase):
    def test_a(self):
        with open("../ran", "a") as log:
            log.write("a.py\n")
        self.assertTrue(a.OK)
