"""Forecasts each reading from the few before it, and prints the mean error."""
import csv
import statistics
import sys

path, window, method = sys.argv[1], int(sys.argv[2]), sys.argv[3]
average = {"mean": statistics.mean, "median": statistics.median}[method]
with open(path, newline="") as file:
    levels = [float(row["level_cm"]) for row in csv.DictReader(file)]
errors = [abs(levels[day] - average(levels[day - window : day])) for day in range(window, len(levels))]
print(f"{statistics.mean(errors):.2f},{window},{method}")
