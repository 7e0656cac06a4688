"""Why a model gave an answer, and what it has learnt. Estimators import this only when asked."""
