"""Words that show what a column holds. All are compared after `split_words`."""

import re
import unicodedata


def split_words(text: str) -> list[str]:
    """Return the words of `text` in lower case, without accents, digits or punctuation."""
    letters = unicodedata.normalize("NFKD", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text))
    if not letters.isascii():
        letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", letters).casefold())


def _parse_words(text: str) -> frozenset[str]:
    return frozenset(split_words(text))


# Headers. After a group noun, as in "species name" or "class_id", these name the group.
IDENTIFIER_HEADERS = _parse_words("""
    id identifier name names nom nombre nome naam namn navn nimi nazwa név имя
""")
PERSONAL_HEADERS = _parse_words("""
    surname forename firstname lastname fullname nickname username initials login netid orcid
    sid pid uid uuid ssn passport studentid studentno studentname userid
    email mail address postcode
    vorname nachname familienname matrikel matrikelnummer matrikelnr adresse anschrift
    prénom courriel matricule apellido apellidos correo matrícula dni cognome sobrenome
    voornaam achternaam studentnummer förnamn efternamn fornavn etternavn personnummer etunimi
    sukunimi imię nazwisko jméno příjmení soyad soyadı фамилия фио όνομα επώνυμο الاسم שם nama
    姓名 名字 氏名 名前 学号 學號 学籍番号 邮箱 이름 성명 학번
""")
# A column with such a header holds people, or a few kinds of people.
PERSON_HEADERS = _parse_words("""
    student pupil learner candidate participant subj patient person respondent user customer client
    employee player athlete volunteer individual member author teacher tutor instructor lecturer
    child trainee apprentice intern nurse interviewee presenter runner owner grader ta
    marker rater supervisor partner who wer qui quién schüler schülerin studentin teilnehmer élève
    étudiant alumno alumna estudiante aluno studente leerling deelnemer elev uczeń студент ученик
    学生 학생
""")
# Before "number" or "no.", these head identifiers.
REGISTER_HEADERS = _parse_words("roll subject reg registration enrolment enrollment exam seat")
PREPOSITIONS = _parse_words("of in on for at about per with and")
# "Which sport?" and "favourite author" ask for a category.
CHOICE_WORDS = _parse_words("which favourite favorite")
NUMBER_SUFFIXES = _parse_words("no nr num number code ref nummer numéro número")
COMMENT_HEADERS = _parse_words("""
    comment comments remarks suggestion suggestions thoughts explain describe essay freetext
    kommentar kommentare anmerkung anmerkungen bemerkung bemerkungen commentaire commentaires
    remarques comentario comentarios observaciones commento commenti opmerking opmerkingen
    uwagi комментарий комментарии 评论 备注 意见 コメント 의견
""")
# These head free text as often as they head a few fixed answers.
ANSWER_HEADERS = _parse_words("feedback note notes remark reason why other else text description")
GROUP_HEADERS = _parse_words("""
    group category type kind class level treatment arm condition dose drug diet method variety
    species genus breed strain genotype phenotype sex gender ethnicity race religion nationality
    language occupation industry sector party education degree major programme program course
    module section cohort faculty department school university hospital company brand
    manufacturer make model product item question variable measure outcome status grade rating
    colour color sport genre fruit food flavour flavor crop fertiliser fertilizer spray feed
    material machine block batch team region country state province county city town district
    neighbourhood neighborhood borough continent island area zone site location station habitat
    planet day weekday month quarter season term semester year period wave visit week time age
    nation college campus club league store shop airline element algorithm therapy intervention
    test assessment assignment task experiment
    transport mode pet cause diagnosis device platform browser firm order committee
    gruppe kategorie behandlung art sorte land bundesland stadt fach studiengang farbe partei monat
    groupe catégorie traitement espèce pays ville couleur mois grupo categoría tratamiento especie
    país ciudad provincia mes gruppo trattamento specie regione paese groep soort regio
""")
ITEM_HEADERS = _parse_words("question questions item items variable measure")
QUANTITY_HEADERS = _parse_words("""
    price cost value amount income salary wage pay revenue sales profit budget gdp population pop
    area volume mass weight distance mileage pressure time timestamp date total count size views
    speed steps exports imports spending expenditure attendance deaths births followers
    y response score
""")
# A table with such a column has one row for each student, unless the header marks a summary.
GRADEBOOK_HEADERS = _parse_words("mark marks exam midterm quiz homework coursework essay gpa")
SUMMARY_HEADERS = _parse_words("mean average avg median sd rate")
# A table with such a column has one row for each group.
FREQUENCY_HEADERS = _parse_words("count counts frequency freq observed expected cases votes")
# What software calls a column that has no name, as in V1 or column_2.
PLACEHOLDER_HEADERS = _parse_words("v x q c f col column var field unnamed spalte")

# Values.
NON_ANSWERS = _parse_words("""
    none no nothing nope nil na n a not really comment comments thanks keine kein nein nichts
    non rien aucun nada ninguno nessuno geen nee нет 无
""")
CATEGORY_WORDS = GROUP_HEADERS | _parse_words("""
    yes no true false other unknown none control placebo male female north south east west
    northern southern eastern western central new united san los high low medium middle very not
    full part first second third upper lower single family science studies arts engineering
    never married urban rural spam ham
    black white red green blue american asian african monday tuesday wednesday thursday friday
    saturday sunday mon tue wed thu fri sat sun january february march april may june july august
    september october november december jan feb mar apr jun jul aug sep oct nov dec
""")
PLACE_PREFIXES = _parse_words("san santa são saint st port fort lake mount")
# Without spaces. Enough to recognise a column, and none that is also a common given name.
COUNTRIES = _parse_words("""
    afghanistan albania algeria angola argentina australia austria bangladesh belgium bolivia
    brazil bulgaria canada chile china colombia costarica croatia cuba czechia denmark ecuador
    egypt estonia ethiopia finland france germany ghana greece hungary iceland india indonesia iran
    iraq ireland italy japan kenya latvia lithuania luxembourg malaysia mexico morocco nepal
    netherlands newzealand nigeria norway pakistan peru philippines poland portugal romania russia
    saudiarabia singapore slovakia slovenia southafrica southkorea spain srilanka sweden
    switzerland tanzania thailand turkey uganda uk ukraine unitedkingdom unitedstates usa vietnam
""")
GIVEN_NAMES = _parse_words("""
    aaron adam ahmed aisha alex alexander ali alice amelia amir amy ana andrea andrew anna anne
    ben benjamin beth bob carla carlos carol charles charlie chen chloe chris claire clara dan
    daniel dave david diego elena eli elizabeth ella emily emma eric erin ethan eva eve fatima
    felix finn frank fred george grace hannah harry hassan helen henry hugo ian isabel isla ivan
    jack jacob james jane jennifer jessica joe john jonas jose joseph juan julia karen kate kevin
    laura lea lena leo liam lily linda lisa luca lucas lucy luis lukas maria marie mark mary
    matthew maya mei mia michael mohammed muhammad nina noah nora olga oliver olivia omar oscar
    paul pedro peter pierre priya rachel rahul raj robert ryan sam sara sarah sofia sophia sophie
    susan thomas tom wei william yuki yusuf zoe
""")
# A name or a one-word comment may be one of these, but so may any heading or sentence.
COMMON_WORDS = (
    CATEGORY_WORDS
    | NON_ANSWERS
    | QUANTITY_HEADERS
    | PERSON_HEADERS
    | _parse_words("""
        mark marks max min mean median average score share rank best long short small large young
        good bad fine great ok okay fair poor easy hard pass fail will grant
        the an and or but all each for of in on at to by from with as than this that it is are was
        were be has have we there more less
    """)
)
