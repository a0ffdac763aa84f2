from tests.support.api import USER


def use(api, tool, /, user=USER, **arguments):
    return api.post(f"/services/{user}/{tool}", arguments=arguments)["observations"][-1]


def answer(api, observation, words, user=USER):
    plan = api.post(f"/plans/{user}/{observation['plan_id']}/answer", answer=words)
    return plan["observations"][-1]


def done(api, tool, /, user=USER, **arguments):
    """The tool's output, after an approval if it needs one."""
    observation = use(api, tool, user, **arguments)
    if observation["asks_for"] == "approval":
        observation = answer(api, observation, "yes", user)
    assert observation["outcome"] == "done", observation
    return observation["output"]
