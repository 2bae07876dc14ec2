def measured_error(a, b): return "x"
