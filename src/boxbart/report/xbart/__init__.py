from boxbart.report.items import Section

SECTIONS: tuple[Section, ...] = ()
