# Downloads readings with a token, tries six ways to forecast them, and ranks those in a report.
# Needs the system's python3. With any token:
#
#   export API_TOKEN=my-private-token
#   python3 examples/pipeline/server/serve.py 8041 &
#   bin/thunk run examples/pipeline
#
# Run it again: only the download runs. Edit server/readings.csv, and the report changes.
# Try also --var 'windows=[2, 6]', and the target 'forecast[window=3,method=mean]'.
include: params.yaml

defaults:
  tools: [/usr/bin/python3]

thunks:
  download:
    run: [python3, download.py, "${url}"]
    inputs: [download.py]
    network: true
    secrets: [API_TOKEN]
    retries: 2
    timeout: 30s
    stdout: readings.csv

  forecast:
    matrix: {window: "${windows}", method: "${methods}"}
    run: [python3, forecast.py, readings.csv, "${item.window}", "${item.method}"]
    inputs: [forecast.py]
    needs: [download]
    resources: {memory: 100M}
    stdout: errors/${item}.csv

  report:
    run: |
      echo error,window,method
      sort -n errors/*.csv
    needs: [forecast]
    stdout: report.csv
