"""The settings of well-known scorers."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Preset:
    eer_rule: str = "hull"
    priors: tuple[float, ...] = (0.01, 0.05)
    c_miss: float = 1
    c_fa: float = 1
    averages_priors: bool = False  # NIST's primary cost
    where: dict[str, str] = field(default_factory=dict)
    partitions: tuple[str, ...] = ()
    unscored_nontargets: tuple[str, str] | None = None  # a partition column, and its value
    caveat: str = ""


PRESETS = {
    "kaldi": Preset("kaldi", (0.01, 0.001)),
    "voxsrc": Preset("interpolated", (0.05,)),
    "asvspoof5": Preset("nearest-mean", (0.95,), c_fa=10),
    "sre18-cmn2": Preset(
        "interpolated",
        (0.01, 0.005),
        averages_priors=True,
        where={"data_source": "cmn2"},
        partitions=("num_enroll_segs", "phone_num_match", "gender", "source_type"),
        unscored_nontargets=("phone_num_match", "Y"),
    ),
    "sre18-vast": Preset("interpolated", (0.05,), where={"data_source": "vast"}),
    "sre21": Preset(
        "interpolated",
        (0.01, 0.05),
        averages_priors=True,
        caveat="sre21 sets the priors only; NIST's figures also need --partition and --where",
    ),
}
