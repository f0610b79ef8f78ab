#!/bin/sh
# Measures $MODEL and compares it with the incumbents. Any exit but 0 marks the systemd unit as failed.

report="reports/$(date +%F)"
swapgate compare "${MODEL:?name the model in MODEL}" --fresh --start --export "$report"
status=$?

# systemd reads a leading <N> as the line's priority in the journal.
case $status in
0) echo "<6>$MODEL shows no loss against the incumbents. $report/report.html has any job that was left out." ;;
1) echo "<3>$MODEL falls short of the incumbents. See $report/report.html" ;;
2) echo "<3>Nothing was measured: mend the cases, the lock or the configuration." ;;
3) echo "<4>No verdict on $MODEL: the lines above say why." ;;
*) echo "<4>Interrupted." ;;
esac
exit $status
