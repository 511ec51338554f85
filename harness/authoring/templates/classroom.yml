# Scores each push with the tests in this repository, and reports the points to GitHub Classroom.
name: Autograding Tests
"on": [push, repository_dispatch, workflow_dispatch]
permissions:
  checks: write
  actions: read
  contents: read
jobs:
  run-autograding-tests:
    runs-on: ubuntu-24.04
    if: github.actor != 'github-classroom[bot]'
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - name: Install asmlab
        run: |
          unzip -p .devcontainer/{{ wheel }} harness/scripts/packages > "$RUNNER_TEMP/packages"
          sh "$RUNNER_TEMP/packages" install grading
          python3 -m venv "$RUNNER_TEMP/env"
          "$RUNNER_TEMP/env/bin/pip" install --quiet .devcontainer/{{ wheel }}{% for each in packages %} {{ each }}{% endfor %}

      - name: Your points, and why any were lost
        id: asmlab
        # Status 1 only means that points were lost, which the next step reports.
        run: |
          "$RUNNER_TEMP/env/bin/pytest" --classroom="$GITHUB_OUTPUT" || [ $? = 1 ]
      - name: Autograding Reporter
        uses: classroom-resources/autograding-grading-reporter@v1
        env:
          ASMLAB_RESULTS: {{ "${{ steps.asmlab.outputs.result }}" }}
        with:
          runners: asmlab
