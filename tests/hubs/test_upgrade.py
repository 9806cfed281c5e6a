"""Links that the first release stored."""

from contextlib import closing

import pytest
from alembic import command

from occupancy.settings import Settings
from occupancy.spaces.linking.links import load_links
from occupancy.spaces.service import Service
from occupancy.store.migrate import alembic_config, migrate

_ROWS = (
    "spaces (id, name, created_at, features, max_components, seed, renames, pinned, last_version, revision, "
    "base_revision) VALUES (1, 'Hall', 0, 'activity', 8, 0, '{}', false, 0, 0, 0)",
    "links VALUES ('mqtt', 'u', NULL, '{}', 0, true, NULL), ('home-assistant', 'u', NULL, '{}', 0, true, NULL)",
    """feeds VALUES (1, 'mqtt', 1, 'hall/+', '{}', '{"hall_pir": "hall/pir"}', true, NULL)""",
    """feeds VALUES (2, 'home-assistant', 1, 'hall', '{}', '{"sensor.co2": 5}', true, NULL)""",
)


@pytest.mark.both_databases
def test_topics_move_out_of_the_column_of_times(tmp_path, database_url):
    with closing(Service(Settings(data_dir=tmp_path, database_url=database_url))) as service:
        with service.database.write() as connection:
            command.upgrade(alembic_config(connection), "0001")
            for row in _ROWS:
                connection.exec_driver_sql(f"INSERT INTO {row}")
        migrate(service.database)
        assert {hub: (feed.synced, feed.topics) for hub, (_, [feed]) in load_links(service).items()} == {
            "mqtt": ({}, {"hall_pir": "hall/pir"}),
            "home-assistant": ({"sensor.co2": 5}, {}),
        }
