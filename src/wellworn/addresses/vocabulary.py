"""The words of addresses in the languages of western Europe and the Americas, without accents."""

KINDS = """
    st str: street strasse straat strada straede saint sankt sint
    ste: sainte
    rd: road
    av ave avda avd avn: avenue avenida avinguda
    bd blvd bld boul bv blv: boulevard bulevar
    dr drv: drive doctor doktor docteur dokter dreef
    ln: lane laan
    ct crt: court
    cl: close
    cres cr: crescent
    ter terr tce: terrace
    cir: circle
    sq: square
    pl plz pza plza pz pzza: place platz plein plaza placa plass plads plats piazza
    hwy: highway
    pkwy pky: parkway
    gdns: gardens
    gr grv: grove gracht
    trl: trail
    wy: way
    mt: mount
    ft: fort
    hts: heights
    all aly: allee alle alley
    r: rue rua
    ch chem: chemin chaussee
    imp: impasse
    rte: route
    fg fbg: faubourg
    qu: quai
    crs: cours
    c cll: calle carrer
    ctra: carretera
    po pso pg: paseo passeig
    cso: corso
    vle: viale
    cno: camino
    trav: travesia travessa
    rda: ronda
    sta: santa
    stwg: steenweg
    g gt: gasse gatan gata gate gaten gade
    v vn: vagen vag veien vei vegen vej via van
    k: katu kade
    t: tie
    gen gal gral: general generaal
    prof: professor professeur
    burg bgm: burgemeester burgermeister
    gl: gammel gamla gamle
    upr: upper
    lwr: lower
    n nr: north nord noord norra norre nordre norte
    s: south sud zuid sodra sondre
    e: east est
    w wg: west weg
    ne: northeast
    nw: northwest
    se: southeast
    sw: southwest
"""
"""Words that are often cut short: on each line the short forms, and then the words."""

AMBIGUOUS = "pl ch k w"
"""The short forms whose words may name two streets of one town."""

ENDINGS = """strasse straat straede str steenweg weg gasse platz plein plass plads pl allee laan ln
    gracht kade dreef gatan gaten gata gade gt vagen veien vegen vej vn katu tie"""
"""Those of `KINDS` that are written as one word with the name. The longer comes first."""

LEADING_KINDS = "r c av bd pl po v imp ch"
"""Where one of these begins a name, people leave it out, as in "Alcalá 5"."""

PARTICLES = "de del della di da do dos du des la le les las los el der den het the of d l"

ORDINALS = """
    first ier premier premiere eerste primera i
    second deuxieme tweede segunda ii
    third troisieme derde tercera iii
    fourth vierde iv
    fifth vijfde
    sixth vi
    seventh vii
    eighth viii
    ninth ix
    tenth
    eleventh xi
    twelfth xii
    thirteenth xiii
    fourteenth xiv
    fifteenth xv
    sixteenth xvi
"""
"""The words for 1, 2 and so on, a line for each."""
ORDINAL_ENDINGS = "st nd rd th e er ere eme de ste"

FLATS = """flat apt apartment appt app apto unit suite ste floor fl flr room rm bldg building
    etage stock whg wohnung top stiege bus bte boite piso puerta pta esc escalera planta bat
    batiment lgh as krs box postfach"""
"""Each stands before the number or letter of a part of a building."""
FLOORS = "floor flr etage stock og krs kerros tr sal piso"
"""Each stands after such a number."""

FILLERS = """no nr num numero number hs huis bis ter rear ground floor basement eg og hinterhaus
    links rechts izq izda izquierda dcha derecha bajo cedex and nan none null"""
COUNTRIES = """usa, united states, united states of america, united kingdom, great britain, england,
    scotland, wales, ireland, canada, australia, new zealand, germany, deutschland, austria,
    osterreich, switzerland, schweiz, suisse, liechtenstein, france, belgium, belgie, belgique,
    luxembourg, netherlands, the netherlands, nederland, spain, espana, portugal, italy, italia,
    denmark, danmark, norway, norge, sweden, sverige, finland, suomi, iceland, poland, polska,
    mexico, brasil, brazil, andorra, monaco"""
