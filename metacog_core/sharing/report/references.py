"""The works that the methods cite."""

import re
from collections.abc import Iterable

# Each key is the pattern by which a paragraph of the methods names the work.
_WORKS = {
    r"Brier 1950": "Brier (1950). Verification of forecasts expressed in terms of probability. "
    "Monthly Weather Review 78.",
    r"Dayan 2023": "Dayan (2023). Metacognitive information theory. Open Mind 7.",
    r"Dimitriadis": "Dimitriadis, Gneiting and Jordan (2021). Stable reliability diagrams for "
    "probabilistic classifiers. PNAS 118.",
    r"Fleming 2017": "Fleming (2017). HMeta-d: hierarchical Bayesian estimation of metacognitive "
    "efficiency from confidence ratings. Neuroscience of Consciousness 3(1), nix007.",
    r"Geifman": "Geifman, Uziel and El-Yaniv (2019). Bias-reduced uncertainty estimation for deep "
    "neural classifiers. ICLR.",
    r"Gignac": "Gignac and Zajenkowski (2020). The Dunning-Kruger effect is (mostly) a statistical "
    "artefact. Intelligence 80.",
    r"Ly et al": "Ly, Verhagen and Wagenmakers (2016). Harold Jeffreys's default Bayes factor "
    "hypothesis tests. Journal of Mathematical Psychology 72.",
    r"Maniscalco": "Maniscalco and Lau (2012). A signal detection theoretic approach for "
    "estimating metacognitive sensitivity from confidence ratings. Consciousness and Cognition 21.",
    r"Murphy 1973": "Murphy (1973). A new vector partition of the probability score. Journal of "
    "Applied Meteorology 12.",
    r"Naeini": "Naeini, Cooper and Hauskrecht (2015). Obtaining well calibrated probabilities "
    "using Bayesian binning. AAAI.",
    r"Rahnev 2025": "Rahnev (2025). A comprehensive assessment of current methods for measuring "
    "metacognition. Nature Communications 16.",
    r"statConfR": "Rausch, Meyen and Hellmann (2025). statConfR: Models of decision confidence "
    "and measures of metacognition. R package, version 0.2.1.",
    r"Rouder": "Rouder, Speckman, Sun, Morey and Iverson (2009). Bayesian t tests for accepting "
    "and rejecting the null hypothesis. Psychonomic Bulletin & Review 16.",
    r"Shrout": "Shrout and Fleiss (1979). Intraclass correlations: uses in assessing rater "
    "reliability. Psychological Bulletin 86.",
    r"Singh et al": "Singh et al. (2024). Do large language models show human-like biases? "
    "Exploring confidence–competence gap in AI. Information 15.",
    r"Yoshizawa": "Yoshizawa, Onzo, Nozawa, Takano, Ishikawa and Mogi (2026). Metacognition of "
    "ChatGPT in confidence judgements. Frontiers in Artificial Intelligence 9:1694192.",
}


def cited_in(paragraphs: Iterable[str]) -> list[str]:
    text = " ".join(paragraphs)
    return [work for name, work in _WORKS.items() if re.search(name, text)]
