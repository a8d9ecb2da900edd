import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carryover.search.text import index_terms, query_terms
from tests.search.replies import best

NOTES = {
    "es deploy": "Las migraciones de la base de datos se ejecutan antes del despliegue.",
    "es password": "La contraseña del administrador caduca cada año.",
    "es invoice": "Enviamos la facturación a los clientes el último día del mes.",
    "de size": "Die Größe der Anhänge ist auf zehn Megabyte begrenzt.",
    "de pool": "Die Datenbankverbindung wird nach einer Minute geschlossen.",
    "de terse": "Zahlungsanbieter wechseln, Kundennummernkreis behalten",
    "de check": "Wir prüfen die Rechnungen am Freitag.",
    "fr mail": "Les courriels sont envoyés par le serveur de la boutique.",
    "it test": "Le prove vengono eseguite ogni notte sul ramo principale.",
    "nl key": "De sleutels worden elke maand door het team vervangen.",
    "pt config": "As configurações ficam em uma pasta do projeto.",
    "el order": "Οι παραγγελίες αποστέλλονται το πρωί.",
    "ru backup": "Резервные копии базы данных хранятся тридцать дней.",
    "ru report": "Отчёт о платежах отправляется бухгалтеру по пятницам.",
    "zh cache": "周五之前升级redis缓存集群",
    "zh log": "日志文件保存在对象存储里，三十天后删除。",
    "ja deploy": "本番環境へのデプロイは毎週火曜日に行います。",
    "ja server": "サーバーの証明書は自動で更新される。",
    "en retry": "The retryPolicy in db/engine.py gives up with E1101 after three attempts.",
    "en policy": "Our policy is to retry nothing that the engine refuses.",
}
QUESTIONS = [
    ("¿Cuándo se ejecuta la migración?", "es deploy"),
    ("cuando ejecutamos las migraciones", "es deploy"),
    ("contrasena administrador", "es password"),
    (unicodedata.normalize("NFD", "CONTRASEÑAS"), "es password"),
    ("facturacion cliente", "es invoice"),
    ("Wie groß darf ein Anhang sein?", "de size"),
    ("groesse anhaenge", "de size"),
    ("Verbindung zur Datenbank", "de pool"),
    ("Datenbankverbindungen", "de pool"),
    ("Anbieter", "de terse"),
    ("Kunden", "de terse"),
    ("Wann wird die Rechnung geprüft?", "de check"),
    ("ejecutar", "es deploy"),
    ("envoyer", "fr mail"),
    ("eseguire", "it test"),
    ("vervanging", "nl key"),
    ("configuração", "pt config"),
    ("αποστέλλεται", "el order"),
    ("резервный", "ru backup"),
    ("Сколько хранится резервная копия?", "ru backup"),
    ("отчет платежи", "ru report"),
    ("БУХГАЛТЕР", "ru report"),
    ("缓存", "zh cache"),
    ("redis", "zh cache"),
    ("什么时候升级缓存？", "zh cache"),
    ("日志保存在哪里", "zh log"),
    ("デプロイはいつですか", "ja deploy"),
    ("ﾃﾞﾌﾟﾛｲ", "ja deploy"),
    ("証明書の更新", "ja server"),
    ("サーバ", "ja server"),
    ("ＲＥＤＩＳ", "zh cache"),
    ("retry_policy", "en retry"),
    ("RetryPolicy", "en retry"),
    ("engine.py", "en retry"),
    ("e1101", "en retry"),
]


def test_a_note_is_found_as_people_type_its_language(any_mode, memory, fill):
    fill(memory, NOTES.values())
    names = {text: name for name, text in NOTES.items()}
    found = [
        (question, names.get(best(memory.recall(question, limit=1)))) for question, _ in QUESTIONS
    ]
    assert found == QUESTIONS


@pytest.mark.parametrize(
    ("known", "unknown"),
    [
        ("¿Cuándo caduca la contraseña?", "¿Dónde está la oficina de la empresa?"),
        ("Wann wird die Datenbankverbindung geschlossen?", "Wo ist der Schlüssel für das Büro?"),
        ("Сколько дней хранятся резервные копии?", "Где находится наш офис?"),
        ("什么时候升级缓存集群？", "办公室在哪里？"),
        ("本番環境へのデプロイはいつですか", "会議室はどこですか"),
    ],
)
def test_no_answer_is_told_in_any_language(any_mode, memory, fill, known, unknown):
    fill(memory, NOTES.values())
    assert [memory.recall(q).get("no_answer", False) for q in (known, unknown)] == [False, True]


def test_multilingual_models_find_an_english_memory_in_other_languages(
    real_models, open_memory, fill
):
    memory = open_memory(models="multilingual")
    backups, invoices = (
        "Database backups are kept for thirty days.",
        "Invoices are sent on Fridays.",
    )
    fill(memory, [backups, invoices, "The office closes at six.", "Las pruebas tardan una hora."])
    for question, wanted in [
        ("¿Cuánto tiempo se guardan las copias de seguridad de la base de datos?", backups),
        ("An welchem Tag werden die Rechnungen verschickt?", invoices),
        ("数据库备份保留多久？", backups),
    ]:
        reply = memory.recall(question, effort="best")
        assert best(reply) == wanted
        assert reply == memory.recall(question, effort="fast")
    assert "no_answer" not in memory.recall("¿Cuándo cierra la oficina?")
    assert memory.recall("¿Quién ganó el partido de fútbol?")["no_answer"]


@given(st.text())
def test_any_text_is_found_by_its_own_words(text):
    terms = index_terms(text)
    assert all(term and " " not in term for term in terms)
    assert not query_terms(text) or set(query_terms(text)) & set(terms)


def test_multilingual_models_tell_an_answer_from_a_near_miss_in_its_own_language(
    real_models, open_memory, fill
):
    memory = open_memory(models="multilingual")
    fill(memory, ["Die Rechnungen werden freitags per E-Mail verschickt.", NOTES["es deploy"]])
    assert "no_answer" not in memory.recall("Wann werden die Rechnungen versendet?")
    assert memory.recall("Welche Steuernummer steht in der Fußzeile der Rechnungen?")["no_answer"]
