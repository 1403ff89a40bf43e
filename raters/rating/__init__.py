"""The pages that raters see. Nothing that they send names a policy, a batch or an episode."""
