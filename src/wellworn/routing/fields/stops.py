"""The fields of a stop: where it is, what it gets, and its rules."""

import math
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

import numpy as np

from wellworn.tables.cells import clock_times, days, flags, ranges, times
from wellworn.tables.field import Field, Setting, Type, by_key
from wellworn.tables.titles import mentions, plain

_OF_A_STOP = "customer client stop site store order delivery deliver visit time in of at"
_OF_A_WINDOW = (
    f"{_OF_A_STOP} window tw slot service arrival arrive receiving hours hour open complete"
)
_OF_A_LOAD = "quantity qty amount load weight volume kg pallets parcels boxes crates units to"
OF_A_SITE = "site location place stop name at"

PLACE_FIELDS = by_key(
    Field(
        "name",
        "name",
        label="Name",
        help="the names of the stops",
        titles="""name stop stopname stopid id job jobid jobname jobno site siteid sitename
        customer customerid customername customerno customernumber store storeid storename
        storenumber client location locationid locationname order orderid orderno ordernumber
        recipient recipientname code label node place city
        address nom nombre naam kunde index""",
    ),
    Field(
        "lat",
        "latitude",
        label="Latitude",
        help="latitudes",
        titles="lat latitude latdeg gpslat gpslatitude breite breitengrad latitud latitudine",
        hints="lat latitud*",
    ),
    Field(
        "lon",
        "longitude",
        label="Longitude",
        help="longitudes",
        titles="""lon lng long longitude londeg gpslon gpslng gpslongitude laengengrad langengrad
        lange longitud longitudine""",
        hints="lon lng long longitud*",
    ),
    Field(
        "x",
        "x",
        label="X on a plane",
        help="plane coordinates",
        titles="x xcoord xcoordinate coordx xpos posx easting",
    ),
    Field(
        "y",
        "y",
        label="Y on a plane",
        help="plane coordinates",
        titles="y ycoord ycoordinate coordy ypos posy northing",
    ),
    Field("z", "z", titles="z zcoord zcoordinate"),
    Field(
        "latlon",
        "latitude and longitude",
        titles="latlon latlng latlong latitudelongitude coordinates coords gps",
    ),
    Field(
        "address",
        "address",
        label="Address, or a part of it",
        help="an address, or each of its parts",
        repeatable=True,
    ),
    Field(
        "family",
        "family",
        help="the product families that --matrix is between",
        titles="family productfamily productgroup group product type grade colour color",
    ),
    Field(
        "zone",
        "zone",
        label="Zone",
        help="the zones whose order is learned, such as postcodes",
        titles="zone zoneid zonename zonecode deliveryzone planningzone",
    ),
    Field(
        "status",
        "status",
        label="Status",
        help="whether an order is open, done or cancelled",
    ),
    Field(
        "is_depot",
        "mark of the depot",
        label="Marks the depot",
        help="a yes in the row of the depot",
        titles="isdepot depot",
        filler="flag",
        cells=flags,
    ),
)
"""What tours and fleets alike read from a list of stops."""


def degrees_in(title: str) -> str | None:
    """Which of "lat", "lon" and "latlon" a title speaks of, as "Site (GPS Latitude)" does."""
    text = title.lower()
    if "lat" not in text and "lon" not in text and "lng" not in text:
        return None  # A quick first look, since a matrix has thousands of titles.
    return (
        "".join(key for key in ("lat", "lon") if mentions(title, PLACE_FIELDS[key].hints)) or None
    )


def has_coordinates(rows: Iterable[Sequence[str]], named: Collection[str] = ()) -> bool:
    """Whether one of the first rows is a header with them. The user has `named` some fields."""
    for cells in islice(rows, 10):
        titles = {plain(cell) for cell in cells if cell and not cell[0].isdigit()}
        found = {key for key, one in PLACE_FIELDS.items() if titles.intersection(one.spellings)}
        found.update(named, filter(None, map(degrees_in, cells)))
        if {"lat", "lon"} <= found or {"x", "y"} <= found or "latlon" in found:
            return True
    return False


HISTORY_FIELDS = by_key(
    Field(
        "date",
        "day",
        help="the column that parts a table into days",
        titles="date day datum deliverydate routedate plandate",
    ),
    Field("route", "route", help="the column that parts a day into routes"),
    Field(
        "position",
        "order of visits",
        help="the column that gives the order, if the rows do not",
        titles="position sequence seq stopsequence stoporder visitorder",
    ),
)

STAMP_FIELDS = by_key(
    Field(
        "arrived",
        "arrival",
        help="when each vehicle really came",
        titles="""arrived arrival timein checkin actualstart stopstart visitstart ankunft arrivee
        aankomst llegada""",
        filler="actual real at time timestamp date datetime local utc stop gps zeit",
    ),
    Field(
        "left",
        "departure",
        help="when it left, or the one time stamp of each stop",
        titles="""left departure departed timeout checkout actualend stopend visitend abfahrt depart
        vertrek salida""",
        filler="actual real at time timestamp date datetime local utc stop gps zeit",
    ),
    Field(
        "stamp",
        "time stamp",
        titles="delivered completed completion done signed scanned pod zugestellt timestamp time",
        filler="actual at on time timestamp date datetime local utc delivery",
    ),
)
"""The columns of a telematics or proof-of-delivery table."""

LOAD_FIELDS = by_key(
    Field(
        "demand",
        "demand",
        label="Load to deliver",
        help="what each stop gets",
        repeatable=True,
        titles="""demand quantity qty load amount weight volume pallets parcels boxes cases crates
        cartons packages bottles units kg menge gewicht paletten kisten quantite poids palettes
        colis""",
    ),
    Field("delivery", "demand", titles="delivery deliver drop", filler=_OF_A_LOAD),
    Field(
        "stop_type",
        "pickup or delivery",
        label="Collect or deliver",
        help="whether a row is a pickup or a delivery",
        titles="type kind action activity task pickup ispickup",
        filler="stop order job",
    ),
    Field(
        "shipment",
        "shipment",
        label="Shipment number",
        help="the id that the two rows of a shipment share",
        titles="shipment pair",
        filler="id no number ref",
    ),
    Field(
        "deliver_to",
        "end of a shipment",
        label="Goods go to",
        help="the stop that a row's goods go to",
        titles="deliverto shipto destination dropoff dropat",
    ),
    Field(
        "collect_from",
        "start of a shipment",
        label="Goods come from",
        help="the stop that a row's goods come from",
        titles="collectfrom pickupfrom pickupat shipfrom origin",
    ),
)
"""Their titles alone are no rule: cells must bear them out, or a vehicle must have a capacity."""

RULE_FIELDS = by_key(
    Field(
        "earliest",
        "earliest time",
        label="Window opens",
        help="the times at which windows open",
        repeatable=True,
        titles="""earliest open opens opening from start begin ready twearly notbefore von ab desde
        vanaf ouverture apertura""",
        filler=_OF_A_WINDOW,
        hints="open* start* begin* ready early",
        cells=times,
    ),
    Field(
        "latest",
        "latest time",
        label="Window closes",
        help="the times at which they close",
        repeatable=True,
        titles="""latest close closes closing to until till end due duedate deadline by twlate
        notafter bis hasta fermeture cierre""",
        filler=_OF_A_WINDOW,
        hints="close* closing end ends finish cut_off until",
        cells=times,
    ),
    # These words also head jobs that must come first, and prices of being late.
    Field(
        "not_before", "earliest time", titles="after early", filler=_OF_A_WINDOW, cells=clock_times
    ),
    Field("not_after", "latest time", titles="before late", filler=_OF_A_WINDOW, cells=clock_times),
    Field(
        "window",
        "time window",
        label="Time window",
        help="both, as in 8:00-12:00",
        repeatable=True,
        titles="""window windows tw slot hours openinghours businesshours deliverytime zeitfenster
        lieferfenster lieferzeit offnungszeiten tijdvenster horario creneau""",
        filler=_OF_A_STOP,
        cells=ranges,
    ),
    Field(
        "service",
        "service time",
        Type.LENGTH,
        default=0,
        combine=np.add,
        label="Time at the stop",
        help="the time spent at every stop, or its column",
        shape="TIME|TITLE",
        setting=Setting("Minutes at every stop", "As in the sheet"),
        titles="""service serviceduration stoptime dwell unloading unload duration minutes
        servicezeit standzeit timeatstop""",
        filler=_OF_A_STOP,
        hints="service dwell *loading unload handling wait* stay setup",
        cells=times,
    ),
    Field(
        "deadline",
        "time window or due date",
        hints="""window* tw *fenster *venster slot* deadline due earliest latest appointment *frist*
        *termin fallig* echeance creneau vencimiento scadenza prazo plazo
        ventana срок* *期限* *納期*""",
    ),
    Field(
        "pickup",
        "pickup",
        label="Load to collect",
        help="what is collected there; once for each --demand",
        repeatable=True,
        titles="pickup pickups collect collection collections returns empties abholung",
        filler=_OF_A_LOAD,
        hints="pick_up* collect abhol* backhaul",
    ),
    Field(
        "skills",
        "need of skills",
        label="Equipment needed",
        help="what the vehicle must have",
        repeatable=True,
        titles="skills skill requires requirements needs equipment features capabilities",
        filler="required needed vehicle",
        hints="skill* tail_lift",
    ),
    Field(
        "priority",
        "priority",
        Type.NUMBER,
        default=0,
        combine=np.maximum,
        label="Priority",
        help="which stops are served first when not all fit",
        titles="priority prio prioritat priorite prioridad prioriteit urgency urgent",
        filler="order delivery level",
        hints="priorit* priorid* prio urgen*",
    ),
    Field(
        "prize",
        "prize",
        Type.NUMBER,
        default=math.inf,
        combine=np.add,
        label="Cost of leaving out",
        help="the price of leaving a stop out",
        titles="prize skipcost skippenalty droppenalty",
        hints="prize penalty optional mandatory",
        note="an empty prize as a stop that is required, and 0 as one that is worth nothing",
    ),
    Field(
        "release",
        "release time",
        Type.MOMENT,
        default=0,
        combine=np.maximum,
        label="Goods ready at",
        help="when the goods are ready at the depot",
        titles="release released goodsready readyatdepot",
        filler="time at",
        hints="release*",
    ),
    Field(
        "late",
        "price of each minute late",
        Type.NUMBER,
        default=math.inf,
        combine=np.add,
        label="Cost of a minute late",
        help="the price of each minute after a window, or its column",
        shape="COST|TITLE",
        titles="late lateness",
        filler="cost price penalty fee perminute permin of",
        hints="late lateness tardiness",
        note="an empty price of lateness as a window that is a rule, and 0 as no price",
    ),
    Field(
        "after",
        "order among stops",
        titles="after before",
        hints="after before predecessor* preced*",
    ),
    Field(
        "pinned",
        "choice of vehicle",
        label="Fixed vehicle",
        help="the vehicle that a stop must have",
        titles="pinned pin vehicle driver truck van assignedto",
        filler="id no number name assigned pinned fixed to your",
        hints="""vehicle* driver* truck* pinned fahrer fahrzeug* chauffeur vehicul* voertuig
        conductor""",
    ),
    Field("limit", "limit", hints="max* limit* min minimum restriction* hochst*"),
)
"""A column that one of these recognises is read, or else asked about. Those with no help are
known only well enough to ask."""

ORDER_FIELDS = by_key(
    Field(
        "order",
        "order number",
        label="Order number",
        help="the names of the orders, where a customer has several",
        titles="""orderno ordernumber orderid ordernr orderref order salesorder deliverynote
        auftragsnummer auftragsnr auftrag bestellnummer ordernummer commande pedido""",
    ),
    Field(
        "split",
        "leave to split",
        label="May go in parts",
        help="a yes for an order that may go in parts if no vehicle holds it",
        titles="split splittable divisible teilbar",
        filler="may can allow allowed ok be order delivery",
        cells=flags,
    ),
)

DAY_FIELDS = by_key(
    Field(
        "order_days",
        "choice of day",
        label="Day, or days allowed",
        help="the date or the weekdays on which an order may go",
        titles="""days day date dates weekdays weekday liefertage liefertag lieferdatum datum
        wochentag""",
        filler="delivery deliver visit route plan planned allowed possible requested on your",
        cells=days,
    ),
    Field(
        "first_day",
        "first day",
        label="First day allowed",
        help="the first day on which it may go, with --last-day",
        titles="firstday firstdate earliestday earliestdate fromdate datefrom",
        filler="delivery",
        cells=days,
    ),
    Field(
        "last_day",
        "last day",
        label="Last day allowed",
        help="the last day on which it may go, with --first-day",
        titles="lastday lastdate latestday latestdate todate dateto duedate",
        filler="delivery",
        cells=days,
    ),
    Field(
        "closed_on",
        "list of closed days",
        label="Closed on",
        help="the weekdays and dates on which a site is closed",
        repeatable=True,
        titles="closed holidays holiday ruhetag ruhetage geschlossen",
        filler="on days day dates date",
        cells=days,
    ),
)

STOP_FIELDS = PLACE_FIELDS | LOAD_FIELDS | RULE_FIELDS | ORDER_FIELDS | DAY_FIELDS

AMOUNTS = {key: one for key, one in RULE_FIELDS.items() if one.default is not None}
"""The rules that are one number for each stop. They are read, combined and stored alike."""

FLEET_HINTS = (
    Field("depot", "choice of depot", titles="depot"),
    Field("capacity", "limit", titles="capacity"),
)
"""In a list of stops, these are rules only to a fleet."""

SKILL_TITLES = "tail_lift lift_gate refrigerat* fridge chilled frozen crane forklift adr hazmat"
"""Titles of columns that say yes or no to one skill."""

SHIPMENT_FIELDS = by_key(
    Field(
        "origin",
        "origin",
        titles="origin from pickup collect source sender",
        filler=f"{OF_A_SITE} from",
    ),
    Field(
        "destination",
        "destination",
        titles="destination to delivery deliver dropoff drop receiver",
        filler=f"{OF_A_SITE} to",
    ),
    LOAD_FIELDS["demand"],
)
