"""The roles of this workflow. Each brief's format section and each validator follow from the reply type."""

from sadd.replies import retro
from sadd.roles import AGENTS, Role

RETROSPECTOR = Role(AGENTS["retrospector"], "retro/retrospect", retro.Retrospective)
META_RETROSPECTOR = Role(AGENTS["meta-retrospector"], "retro/meta", retro.MetaReview)
DREAMER = Role(AGENTS["meta-retrospector"], "retro/dream", retro.Dream)
