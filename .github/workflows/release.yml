name: release

on:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  build:
    name: Build and test the wheels
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install -y --no-install-recommends make ca-certificates
      - run: make portable
      - name: Require the sources that the GPL asks for
        run: test -s dist/asmlab_tools-*-sources.tar
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  attach:
    name: Attach them to the release
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - name: Upload the sources, and then the wheels
        run: |
          gh release upload "$TAG" ./*-sources.tar --clobber
          gh release upload "$TAG" ./*.whl --clobber
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ github.event.release.tag_name }}
