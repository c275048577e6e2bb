"""A made-up valley as an extract, with addresses mapped in all the usual ways.

Ashby and Birkdale have boundaries, and their houses name no town. Colwick has only a place.
"""

from itertools import count

from tests.roads.town import at

MONDAY = """Customer,Street,Town,Crates
Depot,1 Station Road,Ashby,
Bakery,3 High St,Ashby,2
Inn,7 Hihg Street,Birkdale,3
School,5 High Street,Ashby,1
Kiosk,3 High Street,,2
Farm,Windy Ridge,Ashby,4
Forge,2 Orchard Lane,Colwick,1
"""


def write(path):
    import osmium
    from osmium.osm.mutable import Node, Relation, Way

    nodes, ways, relations, ids = [], [], [], count(1)

    def tags(own):
        return {key.replace("__", ":"): value for key, value in own.items()}

    def node(east, north, **own):
        nodes.append(Node(id=next(ids), location=at(east, north)[::-1], tags=tags(own)))
        return nodes[-1].id

    def way(points, closed=False, **own):
        listed = [node(*point) for point in points]
        ways.append(Way(id=next(ids), nodes=listed + listed[:closed], tags=tags(own)))
        return ways[-1].id

    def square(east, north, half, **own):
        corners = (-1, -1), (1, -1), (1, 1), (-1, 1)
        return way([(east + half * x, north + half * y) for x, y in corners], True, **own)

    def relation(members, **own):
        relations.append(Relation(id=next(ids), members=members, tags=tags(own)))

    for town, east in ("Ashby", 0), ("Birkdale", 4):
        outline = [("w", square(east, 0, 2), "outer")]
        relation(outline, type="boundary", boundary="administrative", admin_level="8", name=town)
        way(
            [(east, 0), (east + 1, 0)], highway="primary", name="High Street", name__cy="Stryd Fawr"
        )
        for number in 1, 3, 7:
            house = {"addr__street": "High Street", "addr__housenumber": str(number)}
            square(east + number / 10, 0.02, 0.005, building="yes", **house)
    node(-1.9, 0, place="village", name="Ashby")
    node(2.1, 0, place="village", name="Birkdale")  # It is nearer to all of Ashby's High Street.
    way([(0, 0), (0, 0.5)], highway="residential", name="Station Road")
    node(0.01, 0.3, addr__street="Station Road", addr__housenumber="1", addr__postcode="AB1 2CD")
    yard = [("w", square(0.02, 0.4, 0.01), "outer")]
    relation(yard, type="multipolygon", addr__street="Station Road", addr__housenumber="9")
    way([(0.5, 0), (0.5, -0.4)], highway="residential", name="Height Street")
    node(1, 1, addr__place="Nethercote", addr__housenumber="12")
    node(10, 0, place="village", name="Colwick")
    lane = way([(10, 0), (10, 0.3)], highway="residential", name="Orchard Lane")
    members = [("w", lane, "street"), ("n", node(10.01, 0.1, addr__housenumber="2"), "house")]
    relation(members, type="associatedStreet", name="Orchard Lane")
    with osmium.SimpleWriter(str(path), overwrite=True) as writer:
        for one in *nodes, *ways, *relations:
            writer.add(one)
    return path
