# Builds the service's image and the Home Assistant app's, for amd64 and aarch64, and publishes them on a tag vX.Y.Z.
name: Images

on:
  push:
    tags: ["v*"]

permissions:
  contents: read
  packages: write

jobs:
  publish:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      - name: Check that the app asks for the image that this tag makes
        id: names
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}"
          version="${GITHUB_REF_NAME#v}"
          if ! grep -Fqx "image: $image-app" home-assistant-app/config.yaml; then
            echo "::error::Run scripts/name-repository $GITHUB_REPOSITORY, commit, and tag again."
            exit 1
          fi
          if ! grep -Fqx "version: $version" home-assistant-app/config.yaml; then
            echo "::error::The version in home-assistant-app/config.yaml is not $version."
            exit 1
          fi
          printf 'image=%s\nversion=%s\n' "$image" "$version" >>"$GITHUB_OUTPUT"

      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ secrets.GITHUB_TOKEN }}

      - name: Publish the service
        id: service
        uses: docker/build-push-action@v6
        with:
          context: .
          file: docker/Dockerfile
          platforms: linux/amd64,linux/arm64
          push: true
          tags: ${{ steps.names.outputs.image }}:${{ steps.names.outputs.version }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}

      - name: Publish the app
        uses: docker/build-push-action@v6
        with:
          context: home-assistant-app
          build-args: SERVICE=${{ steps.names.outputs.image }}@${{ steps.service.outputs.digest }}
          platforms: linux/amd64,linux/arm64
          push: true
          tags: ${{ steps.names.outputs.image }}-app:${{ steps.names.outputs.version }}
          labels: |
            io.hass.type=app
            io.hass.version=${{ steps.names.outputs.version }}
            io.hass.arch=aarch64|amd64
