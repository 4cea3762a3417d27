def total(prices, percent):
    return round(sum(prices) * (1 - percent / 10), 2)
