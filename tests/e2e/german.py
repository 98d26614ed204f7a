"""Tells the factory's German from all else."""

import re
import shutil
import xml.etree.ElementTree as ET
from pathlib import Path

from programs import WORLDS, troupe

# The player, the names of keys, and the terminal's own commands.
NEUTRAL = "ann tab ctrl p n d f enter name help status follow why mute quit layer zoom invite keys"


def words_of(text):
    return re.findall(r"[^\W\d_]+…?", text.lower())


def german_words():
    world = shutil.copytree(WORLDS / "factory", Path("factory"))
    troupe("translate", world, "de")
    texts = [target.text or "" for target in ET.parse(world / "de.xlf").findall(".//{*}target")]
    for path in world.glob("**/*.ron"):  # some of these are not translated line for line
        texts += re.findall(r'text: (".*")', path.read_text().split('"de":')[1])
    words = words_of(re.sub(r"\$[\w.]+", "", " ".join([*texts, NEUTRAL])))
    return {word.rstrip("…") for word in words}


def other_words(text, german):
    """A word that ends in `…` may have been cut short."""
    return {
        word
        for word in words_of(text)
        if word not in german and not (word[-1] == "…" and any(g.startswith(word[:-1]) for g in german))
    }
