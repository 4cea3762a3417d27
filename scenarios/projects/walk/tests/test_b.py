import unittest

import b


class Test(unittest.TestCase):
    def test_b(self):
        with open("../ran", "a") as log:
            log.write("b.py\n")
        self.assertTrue(b.OK)
