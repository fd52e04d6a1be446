vars:
  url: http://127.0.0.1:8041/readings.csv
  windows: [2, 3, 4]
  methods: [mean, median]
