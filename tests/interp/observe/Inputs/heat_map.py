"""heat_map.py LOCKSTEP [SCREENSHOT]: opens a profile's page in headless Chromium, and uses it."""
import html
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = """kernel void k(global const float *in, global float *out) {
  local float tile[64];
  int i = get_local_id(0);
  tile[i] = in[i] + in[i + 64];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0; // </td><script>document.title = "broken"</script> &amp;
  for (int k = 0; k < 16; k++)
    sum += tile[k] * tile[63 - k] + sum * 3;
  if (i == 0) *out = sqrt(sum) + sum * sum + sum / 3;
}
"""

# Clicks each choice, and notes the line whose background is then the strongest.
PROBE = """<script>
const strength = row => +(getComputedStyle(row).backgroundColor.match(/[\\d.]+/g)[3] ?? 1);
const rows = [...document.querySelectorAll('tr[id]')];
const hottest = () => rows.reduce((a, b) => strength(b) > strength(a) ? b : a).cells[0].textContent;
const seen = {start: hottest(), title: document.title};
for (const choice of [...document.querySelectorAll('input')].reverse()) {
  choice.click();
  seen[choice.value] = hottest();
}
document.querySelector('ol a').click();
seen.linked = document.querySelector(':target').cells[0].textContent;
seen.source = [...document.querySelectorAll('td.source')].map(cell => cell.textContent);
seen.loaded = performance.getEntriesByType('resource').length;
document.body.dataset.seen = JSON.stringify(seen);
</script>"""


def browse(page, *options):
    return subprocess.run(
        ["chromium", "--headless", "--no-sandbox", "--disable-background-networking",
         "--disable-gpu", f"--user-data-dir={page.parent}/browser", *options, page.as_uri()],
        capture_output=True, text=True, check=True, timeout=300).stdout


with tempfile.TemporaryDirectory() as folder:
    kernel, page = Path(folder, "<b>&.cl"), Path(folder, "profile.html")
    kernel.write_text(SOURCE)
    subprocess.run([sys.argv[1], "run", kernel, "--global", "64", "f32:128=1", "f32:1",
                    "--profile-html", page], check=True, stdout=subprocess.DEVNULL)
    if len(sys.argv) > 2:
        browse(page, f"--screenshot={sys.argv[2]}", "--window-size=1200,700")
    page.write_text(page.read_text() + PROBE)
    noted = re.search('data-seen="([^"]*)"', browse(page, "--dump-dom"))[1]
    seen = json.loads(html.unescape(noted))

assert [line for line in seen.pop("source") if line != "(no line)"] == SOURCE.splitlines()
assert seen == {"title": "Lockstep profile", "start": "8", "instructions": "8", "idle": "9",
                "global": "4", "local": "8", "linked": "8", "loaded": 0}, seen
print("the heat map works")
