"""Records a failure at the first place where the list has that step."""

BREAKS = {"run_task": 4}
REPLACE = {
    'save(index, f"{step.name} stopped': (
        'save([id(each) for each in steps].index(id(step)), f"{step.name} stopped'
    ),
}
