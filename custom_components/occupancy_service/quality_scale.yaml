# Our own assessment against Home Assistant's rules. Only an integration in Core can be given a tier.
rules:
  # Bronze
  action-setup: done
  appropriate-polling:
    status: done
    comment: States are pushed. Only the sensors' health is polled, every 15 minutes.
  brands: done
  common-modules: done
  config-flow-test-coverage: done
  config-flow: done
  dependency-transparency:
    status: exempt
    comment: It has no requirements.
  docs-actions: done
  docs-conditions:
    status: exempt
    comment: It has no conditions of its own.
  docs-high-level-description: done
  docs-installation-instructions: done
  docs-removal-instructions: done
  docs-triggers:
    status: exempt
    comment: It has no triggers of its own.
  entity-event-setup: done
  entity-unique-id: done
  has-entity-name: done
  runtime-data: done
  test-before-configure: done
  test-before-setup: done
  unique-config-entry: done

  # Silver
  action-exceptions: done
  config-entry-unloading: done
  docs-configuration-parameters:
    status: exempt
    comment: It has no options.
  docs-installation-parameters: done
  entity-unavailable: done
  integration-owner:
    status: todo
    comment: Whoever publishes the repository adds themselves to `codeowners` in manifest.json.
  log-when-unavailable: done
  parallel-updates: done
  reauthentication-flow: done
  test-coverage: done

  # Gold
  devices: done
  diagnostics: done
  discovery: done
  discovery-update-info: done
  docs-data-update: done
  docs-examples: done
  docs-known-limitations: done
  docs-supported-devices: done
  docs-supported-functions: done
  docs-troubleshooting: done
  docs-use-cases: done
  dynamic-devices: done
  entity-category: done
  entity-device-class: done
  entity-disabled-by-default:
    status: exempt
    comment: The service already limits how often each state changes, and MQTT discovery must give the same entities.
  entity-translations: done
  exception-translations: done
  icon-translations: done
  reconfiguration-flow: done
  repair-issues: done
  stale-devices: done

  # Platinum
  async-dependency:
    status: exempt
    comment: It has no requirements. Its own client is asynchronous.
  inject-websession: done
  strict-typing: done
