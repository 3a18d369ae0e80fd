"""Write the synthetic example files beside this script. No real speaker is in them."""

from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent
N_SPEAKERS, N_TARGETS, N_NONTARGETS = 100, 1000, 5000


def write_lines(name, lines):
    (FOLDER / name).write_text("".join(f"{line}\n" for line in lines))


def write_trials(rng):
    """A key, and two systems: one with roughly calibrated LLRs, one with cosines."""
    enrol, speaker, take = np.indices((N_SPEAKERS, N_SPEAKERS, 10)).reshape(3, -1)
    same = enrol == speaker
    chosen = [
        rng.choice(np.flatnonzero(same), N_TARGETS, replace=False),
        rng.choice(np.flatnonzero(~same), N_NONTARGETS, replace=False),
    ]
    rows = np.sort(np.concatenate(chosen))
    enrol, speaker, take, same = enrol[rows], speaker[rows], take[rows], same[rows]
    phone = take % 2 == 1

    signal = np.where(same, 1, -1) * np.where(phone, 1.6, 2.1)
    shared = 0.3 * rng.normal(size=N_SPEAKERS)[enrol] + 0.5 * rng.normal(size=len(rows))
    plda = 4.2 * (signal + shared + 0.8 * rng.normal(size=len(rows))) + 1
    cosine = np.tanh(0.3 + 0.13 * (signal + shared + 1.05 * rng.normal(size=len(rows))))

    ids = [f"s{e:02} s{s:02}-{t}" for e, s, t in zip(enrol, speaker, take, strict=True)]
    labels, channels = np.where(same, "target", "nontarget"), np.where(phone, "phone", "mic")
    key = map(" ".join, zip(ids, labels, channels, strict=True))
    write_lines("key.txt", ["enrol test label channel", *key])
    for name, scores in [("plda.txt", plda), ("cosine.txt", cosine)]:
        write_lines(name, (f"{i} {score:.5f}" for i, score in zip(ids, scores, strict=True)))


def write_embeddings(rng):
    speakers = np.repeat(np.arange(40), 8)
    embeddings = rng.normal(size=(40, 16))[speakers] + 0.65 * rng.normal(size=(len(speakers), 16))
    np.save(FOLDER / "embeddings.npy", embeddings.astype(np.float32))
    write_lines("speakers.txt", (f"s{speaker:02}" for speaker in speakers))


if __name__ == "__main__":
    write_trials(np.random.default_rng(1))
    write_embeddings(np.random.default_rng(2))
