"""What a frame costs from C#, under Mono and .NET: scripts/engines/csharp bench [SECONDS OF PLAY]"""

import sys
import tempfile
from pathlib import Path

from runtimes import RUNTIMES, call

seconds = sys.argv[1] if len(sys.argv) > 1 else "120"
print("| runtime | recorded | frame, mean, ms | 99th percentile | worst | bytes allocated |")
print("|---|---|--:|--:|--:|--:|")
for name, build in RUNTIMES.items():
    with tempfile.TemporaryDirectory() as folder:
        command = build([Path(__file__).with_name("Crowd.cs")], Path(folder))
        print(f"| {name} | no | {call(*command, seconds).strip()} |")
        print(f"| {name} | yes | {call(*command, seconds, Path(folder, 'crowd.db')).strip()} |")
print("| target | | 0.3 | | 2 | 0 |")
print("\nFor 1,000 NPCs. A frame's time is the CPU time of the game's thread in the package and the library.")
