import pytest

from analysis import counties
from tests.counties import examples


@pytest.fixture(scope="session")
def panel():
    return counties.north_carolina()


@pytest.fixture(scope="session")
def crime_v2(real_data):
    return real_data / "counties" / "crime_v2.csv"


@pytest.fixture(scope="session")
def towns():
    return examples.towns
