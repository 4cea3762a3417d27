from cart import total


def test_no_discount():
    assert total([20, 30], 0) == 50


def test_ten_percent_off():
    assert total([20, 30], 10) == 45
