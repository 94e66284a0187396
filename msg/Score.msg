string name
float64 value  # 0 to 1
