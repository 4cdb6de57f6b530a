CREATE TABLE adjustments (
	realm TEXT NOT NULL, 
	audit_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	action TEXT NOT NULL, 
	board TEXT NOT NULL, 
	match_id TEXT, 
	player_id TEXT NOT NULL, 
	rating_before DOUBLE, 
	rating_after DOUBLE, 
	PRIMARY KEY (realm, audit_id, position)
);
INSERT INTO "adjustments" VALUES('default','1798881770555-0',0,'2023-11-14 22:13:23.000000','invalidate','elo','8709859cf4e33a22','Zoë',1516.0,1500.0);
INSERT INTO "adjustments" VALUES('default','1798881770555-0',1,'2023-11-14 22:13:23.000000','invalidate','elo','8709859cf4e33a22','bob',1484.0,1500.0);
INSERT INTO "adjustments" VALUES('default','1798881770729-0',0,'2023-11-14 22:13:24.000000','erase_rating','elo',NULL,'erased-cUUaY4GZlIHW33',1484.0,1500.0);
CREATE TABLE audit (
	realm TEXT NOT NULL, 
	id_ms BIGINT NOT NULL, 
	id_sequence BIGINT NOT NULL, 
	number BIGINT NOT NULL, 
	document TEXT NOT NULL, 
	PRIMARY KEY (realm, id_ms, id_sequence)
);
INSERT INTO "audit" VALUES('default',1798881770555,0,6,'{"at":1700000003.000,"action":"invalidate","by":"mod","reason":"win trading","subject":"8709859cf4e33a22","details":{},"match_id":"8709859cf4e33a22","board":"elo","ranks":[1,2],"changes":[{"player_id":"Zoë","before":{"rating":1516.0,"mu":null,"sigma":null,"games":1,"xp":100},"after":{"rating":1500.0,"mu":null,"sigma":null,"games":0,"xp":0}},{"player_id":"bob","before":{"rating":1484.0,"mu":null,"sigma":null,"games":1,"xp":25},"after":{"rating":1500.0,"mu":null,"sigma":null,"games":0,"xp":0}}]}');
INSERT INTO "audit" VALUES('default',1798881770729,0,10,'{"at":1700000004.0,"action":"erase_rating","by":"","reason":"","subject":"erased-cUUaY4GZlIHW33","details":{},"match_id":"","board":"elo","ranks":[],"changes":[{"player_id":"erased-cUUaY4GZlIHW33","before":{"rating":1484.0,"mu":null,"sigma":null,"games":1,"xp":25},"after":{"rating":1500.0,"mu":null,"sigma":null,"games":0,"xp":0}}]}');
INSERT INTO "audit" VALUES('default',1798881770798,0,12,'{"at":1700000004.000,"action":"erase_player","by":"","reason":"","subject":"erased-cUUaY4GZlIHW33","details":{},"match_id":"","board":null,"ranks":[],"changes":[]}');
CREATE TABLE erasures (
	realm TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	placeholder TEXT NOT NULL, 
	number BIGINT NOT NULL, 
	PRIMARY KEY (realm, digest)
);
INSERT INTO "erasures" VALUES('default','ac63748ebc69ff42be703c6fd9b59225','erased-cUUaY4GZlIHW33',11);
CREATE TABLE ledger (
	realm TEXT NOT NULL, 
	number BIGINT NOT NULL, 
	mark BIGINT NOT NULL, 
	at DATETIME NOT NULL, 
	cause TEXT NOT NULL, 
	match_id TEXT, 
	PRIMARY KEY (realm, number)
);
INSERT INTO "ledger" VALUES('default',1,-4735548657892181819,'2023-11-14 22:13:21.000000','start',NULL);
INSERT INTO "ledger" VALUES('default',2,3912646791352916170,'2023-11-14 22:13:21.000000','start_ended',NULL);
INSERT INTO "ledger" VALUES('default',3,2949008854068482293,'2023-11-14 22:13:21.000000','result','8709859cf4e33a22');
INSERT INTO "ledger" VALUES('default',4,2237177380636877773,'2023-11-14 22:13:22.000000','result','2d3190ab16a6c49e');
INSERT INTO "ledger" VALUES('default',5,2161706355755281648,'2023-11-14 22:13:23.000000','result','6cab7978373f7164');
INSERT INTO "ledger" VALUES('default',6,295986434864706701,'2023-11-14 22:13:23.000000','invalidate','8709859cf4e33a22');
INSERT INTO "ledger" VALUES('default',7,-6988048395114158383,'2023-11-14 22:13:24.000000','match',NULL);
INSERT INTO "ledger" VALUES('default',8,-2516872738268382431,'2023-11-14 22:13:24.000000','result','48af8fe043ef9a21');
INSERT INTO "ledger" VALUES('default',9,-5204628810867066494,'2023-11-14 22:13:24.000000','match','48af8fe043ef9a21');
INSERT INTO "ledger" VALUES('default',10,-5703783203826627471,'2023-11-14 22:13:24.000000','erase_rating',NULL);
INSERT INTO "ledger" VALUES('default',11,-8266773486145059966,'2023-11-14 22:13:24.000000','erasure',NULL);
INSERT INTO "ledger" VALUES('default',12,-904273485707089693,'2023-11-14 22:13:24.000000','erase_player',NULL);
CREATE TABLE ledger_changes (
	realm TEXT NOT NULL, 
	number BIGINT NOT NULL, 
	position INTEGER NOT NULL, 
	place TEXT NOT NULL, 
	name TEXT NOT NULL, 
	old TEXT NOT NULL, 
	new TEXT NOT NULL, 
	PRIMARY KEY (realm, number, position)
);
INSERT INTO "ledger_changes" VALUES('default',1,0,'meta','config','','{"queues":{"elo":{"rating":"elo"},"openskill":{"rating":"openskill"},"glicko2":{"rating":"glicko2"},"teams":{"team_size":2,"rating":"elo","joins_per_minute":99,"backfill":true,"quit_penalty":9.0},"checked":{"rating":"elo","accept_within":10.0}},"ratings":{"elo":{},"openskill":{"model":"openskill"},"glicko2":{"model":"glicko2"}},"ladders":{"aim":{"arenas":[{"name":"pit","ct":[[0.0,0.0,0.0]],"t":[[0.0,900.0,0.0]]}],"rating":"elo"}},"penalties":{"decline":[60.0],"leave":[60.0]},"retention":100.0}');
INSERT INTO "ledger_changes" VALUES('default',1,1,'meta','retired','','{}');
INSERT INTO "ledger_changes" VALUES('default',1,2,'meta','states','','{}');
INSERT INTO "ledger_changes" VALUES('default',1,3,'meta','lineage','','ecg7TqppoTVxZt');
INSERT INTO "ledger_changes" VALUES('default',2,0,'meta','lineage','','ecg7TqppoTVxZt');
INSERT INTO "ledger_changes" VALUES('default',3,1,'board:elo','Zoë','','1516.0			1	100		1700000001000			1700000001000');
INSERT INTO "ledger_changes" VALUES('default',3,2,'board:elo','bob','','1484.0			1	25		1700000001000			1700000001000');
INSERT INTO "ledger_changes" VALUES('default',4,1,'board:openskill','Zoë','','1658.1233695884298	27.635389493140497	8.06590141354368	1	100		1700000002000			1700000002000');
INSERT INTO "ledger_changes" VALUES('default',4,2,'board:openskill','bob','','1341.8766304115702	22.364610506859503	8.06590141354368	1	25		1700000002000			1700000002000');
INSERT INTO "ledger_changes" VALUES('default',5,1,'board:glicko2','Zoë','','1662.310895033017		290.3189620179176	1	100	0.059999675372348536	1700000003000			1700000003000');
INSERT INTO "ledger_changes" VALUES('default',5,2,'board:glicko2','bob','','1337.689104966983		290.3189620179176	1	25	0.059999675372348536	1700000003000			1700000003000');
INSERT INTO "ledger_changes" VALUES('default',6,1,'board:elo','Zoë','1516.0			1	100		1700000001000			1700000001000','1500.0			0	0		1700000001000			1700000001000');
INSERT INTO "ledger_changes" VALUES('default',6,2,'board:elo','bob','1484.0			1	25		1700000001000			1700000001000','1500.0			0	0		1700000001000			1700000001000');
INSERT INTO "ledger_changes" VALUES('default',7,0,'notes:quit','a','','1700000013000	1700000013000');
INSERT INTO "ledger_changes" VALUES('default',7,1,'notes:offences','a','','1700086404000	0 1 1700000004000 1700000064000	48af8fe043ef9a21	0 0 0 0');
INSERT INTO "ledger_changes" VALUES('default',8,2,'board:elo','Zoë','1500.0			0	0		1700000001000			1700000001000','1516.0			1	100		1700000004000			1700000001000');
INSERT INTO "ledger_changes" VALUES('default',8,3,'board:elo','a','','1500.0			1	0		1700000004000			1700000004000');
INSERT INTO "ledger_changes" VALUES('default',8,5,'board:elo','c','','1484.0			1	25		1700000004000			1700000004000');
INSERT INTO "ledger_changes" VALUES('default',8,6,'board:elo','d','','1500.0			1	100		1700000004000			1700000004000');
INSERT INTO "ledger_changes" VALUES('default',8,4,'board:elo','erased-cUUaY4GZlIHW33','','1484.0			1	25		1700000004000			1700000004000');
INSERT INTO "ledger_changes" VALUES('default',10,0,'board:elo','erased-cUUaY4GZlIHW33','1484.0			1	25		1700000004000			1700000004000','');
CREATE TABLE ledger_values (
	name TEXT NOT NULL, 
	realm TEXT NOT NULL, 
	place TEXT NOT NULL, 
	value TEXT NOT NULL, 
	number BIGINT NOT NULL, 
	PRIMARY KEY (name, realm, place)
);
INSERT INTO "ledger_values" VALUES('config','default','meta','{"queues":{"elo":{"rating":"elo"},"openskill":{"rating":"openskill"},"glicko2":{"rating":"glicko2"},"teams":{"team_size":2,"rating":"elo","joins_per_minute":99,"backfill":true,"quit_penalty":9.0},"checked":{"rating":"elo","accept_within":10.0}},"ratings":{"elo":{},"openskill":{"model":"openskill"},"glicko2":{"model":"glicko2"}},"ladders":{"aim":{"arenas":[{"name":"pit","ct":[[0.0,0.0,0.0]],"t":[[0.0,900.0,0.0]]}],"rating":"elo"}},"penalties":{"decline":[60.0],"leave":[60.0]},"retention":100.0}',1);
INSERT INTO "ledger_values" VALUES('lineage','default','meta','ecg7TqppoTVxZt',2);
INSERT INTO "ledger_values" VALUES('retired','default','meta','{}',1);
INSERT INTO "ledger_values" VALUES('states','default','meta','{}',1);
INSERT INTO "ledger_values" VALUES('history:1','default','configs','{"queues":{"elo":{"rating":"elo"},"openskill":{"rating":"openskill"},"glicko2":{"rating":"glicko2"},"teams":{"team_size":2,"rating":"elo","joins_per_minute":99,"backfill":true,"quit_penalty":9.0},"checked":{"rating":"elo","accept_within":10.0}},"ratings":{"elo":{},"openskill":{"model":"openskill"},"glicko2":{"model":"glicko2"}},"ladders":{"aim":{"arenas":[{"name":"pit","ct":[[0.0,0.0,0.0]],"t":[[0.0,900.0,0.0]]}],"rating":"elo"}},"penalties":{"decline":[60.0],"leave":[60.0]},"retention":100.0}',1);
INSERT INTO "ledger_values" VALUES('Zoë','default','board:openskill','1658.1233695884298	27.635389493140497	8.06590141354368	1	100		1700000002000			1700000002000',4);
INSERT INTO "ledger_values" VALUES('bob','default','board:openskill','1341.8766304115702	22.364610506859503	8.06590141354368	1	25		1700000002000			1700000002000',4);
INSERT INTO "ledger_values" VALUES('Zoë','default','board:glicko2','1662.310895033017		290.3189620179176	1	100	0.059999675372348536	1700000003000			1700000003000',5);
INSERT INTO "ledger_values" VALUES('bob','default','board:elo','1500.0			0	0		1700000001000			1700000001000',6);
INSERT INTO "ledger_values" VALUES('bob','default','board:glicko2','1337.689104966983		290.3189620179176	1	25	0.059999675372348536	1700000003000			1700000003000',5);
INSERT INTO "ledger_values" VALUES('a','default','notes:offences','1700086404000	0 1 1700000004000 1700000064000	48af8fe043ef9a21	0 0 0 0',7);
INSERT INTO "ledger_values" VALUES('a','default','notes:quit','1700000013000	1700000013000',7);
INSERT INTO "ledger_values" VALUES('Zoë','default','board:elo','1516.0			1	100		1700000004000			1700000001000',8);
INSERT INTO "ledger_values" VALUES('a','default','board:elo','1500.0			1	0		1700000004000			1700000004000',8);
INSERT INTO "ledger_values" VALUES('c','default','board:elo','1484.0			1	25		1700000004000			1700000004000',8);
INSERT INTO "ledger_values" VALUES('d','default','board:elo','1500.0			1	100		1700000004000			1700000004000',8);
INSERT INTO "ledger_values" VALUES('history','default','configs','[{"version":1,"at":1700000000.0,"by":"","reason":"","changes":["queues.elo: added","queues.openskill: added","queues.glicko2: added","queues.teams: added","queues.checked: added","ratings.elo: added","ratings.openskill: added","ratings.glicko2: added","ladders.aim: added","penalties: null -> {\"decline\":[60.0],\"leave\":[60.0],\"forgive_after\":86400.0}","retention: 3600.0 -> 100.0"]}]',11);
CREATE TABLE matches (
	number INTEGER NOT NULL, 
	realm TEXT NOT NULL, 
	id TEXT NOT NULL, 
	queue TEXT NOT NULL, 
	status TEXT NOT NULL, 
	reason TEXT, 
	board TEXT, 
	region TEXT, 
	rated BOOLEAN NOT NULL, 
	private BOOLEAN NOT NULL, 
	invalidated BOOLEAN NOT NULL, 
	backfill_of TEXT, 
	created_at DATETIME NOT NULL, 
	started_at DATETIME, 
	ended_at DATETIME NOT NULL, 
	version INTEGER NOT NULL, 
	document TEXT NOT NULL, 
	PRIMARY KEY (number), 
	CONSTRAINT matches_by_id UNIQUE (realm, id, created_at)
);
INSERT INTO "matches" VALUES(1,'default','8709859cf4e33a22','elo','finished',NULL,'elo',NULL,1,0,1,NULL,'2023-11-14 22:13:21.000000',NULL,'2023-11-14 22:13:21.000000',1,'{"id":"8709859cf4e33a22","queue":"elo","status":"finished","player_ids":["Zoë","bob"],"ticket_ids":["APvSC1ZYP6sNnm","HhJoKQT2JrY3v8"],"created_at":1700000001.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"APvSC1ZYP6sNnm","rating":1500}],"win_probability":0.5,"ordinal":1500.0},{"name":"orange","players":[{"id":"bob","ticket_id":"HhJoKQT2JrY3v8","rating":1500}],"win_probability":0.5,"ordinal":1500.0}],"rated":true,"board":"elo","ended_at":1700000001.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1516.0,"xp":100},{"player_id":"bob","before":1500.0,"after":1484.0,"xp":25}],"invalidated":true},"timeline":[{"at":1700000003.0,"type":"invalidated","detail":{"by":"mod","reason":"win trading"}}]}');
INSERT INTO "matches" VALUES(2,'default','2d3190ab16a6c49e','openskill','finished',NULL,'openskill',NULL,1,0,0,NULL,'2023-11-14 22:13:22.000000',NULL,'2023-11-14 22:13:22.000000',0,'{"id":"2d3190ab16a6c49e","queue":"openskill","status":"finished","player_ids":["Zoë","bob"],"ticket_ids":["mBIHYjbV8SrSUE","8rMdErWpLRL75W"],"created_at":1700000002.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"mBIHYjbV8SrSUE","rating":1500,"mu":25.0,"sigma":8.333333333333334}],"win_probability":0.5,"ordinal":0.0},{"name":"orange","players":[{"id":"bob","ticket_id":"8rMdErWpLRL75W","rating":1500,"mu":25.0,"sigma":8.333333333333334}],"win_probability":0.5,"ordinal":0.0}],"rated":true,"board":"openskill","ended_at":1700000002.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1658.1233695884298,"xp":100,"mu_change":2.6353894931404973,"sigma_change":-0.2674319197896544},{"player_id":"bob","before":1500.0,"after":1341.8766304115702,"xp":25,"mu_change":-2.6353894931404973,"sigma_change":-0.2674319197896544}]}}');
INSERT INTO "matches" VALUES(5,'default','6cab7978373f7164','glicko2','finished',NULL,'glicko2',NULL,1,0,0,NULL,'2023-11-14 22:13:23.000000',NULL,'2023-11-14 22:13:23.000000',0,'{"id":"6cab7978373f7164","queue":"glicko2","status":"finished","player_ids":["Zoë","bob"],"ticket_ids":["AReQcZC7SyCxSr","GIeZcOxQC78LP0"],"created_at":1700000003.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"AReQcZC7SyCxSr","rating":1500,"deviation":350.0}],"win_probability":0.5,"ordinal":1500.0},{"name":"orange","players":[{"id":"bob","ticket_id":"GIeZcOxQC78LP0","rating":1500,"deviation":350.0}],"win_probability":0.5,"ordinal":1500.0}],"rated":true,"board":"glicko2","ended_at":1700000003.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1662.310895033017,"xp":100,"deviation_change":-59.68103798208239,"volatility_change":-3.246276514615176e-7},{"player_id":"bob","before":1500.0,"after":1337.689104966983,"xp":25,"deviation_change":-59.68103798208239,"volatility_change":-3.246276514615176e-7}]}}');
INSERT INTO "matches" VALUES(8,'default','3950ca0bcce46a15','teams','finished','parent_ended','elo',NULL,0,0,0,'48af8fe043ef9a21','2023-11-14 22:13:24.000000',NULL,'2023-11-14 22:13:24.000000',0,'{"id":"3950ca0bcce46a15","queue":"teams","status":"finished","player_ids":["d"],"ticket_ids":["yl2lbQh203oxKI"],"created_at":1700000004.0,"backfill_of":"48af8fe043ef9a21","teams":[{"name":"blue","players":[{"id":"d","ticket_id":"yl2lbQh203oxKI","rating":1500,"backfilled":true}],"win_probability":1.0,"ordinal":1500.0}],"rated":false,"board":"elo","ended_at":1700000004.0,"reason":"parent_ended"}');
INSERT INTO "matches" VALUES(9,'default','48af8fe043ef9a21','teams','finished',NULL,'elo',NULL,1,0,0,NULL,'2023-11-14 22:13:24.000000',NULL,'2023-11-14 22:13:24.000000',4,'{"id":"48af8fe043ef9a21","queue":"teams","status":"finished","player_ids":["Zoë","a","erased-cUUaY4GZlIHW33","c","d"],"ticket_ids":["a9lDQfEmFm6j7R","xxRr5e4cmAfCrN","erased-cUUaY4GZlIHW33","lWhR1UqYMLI34Y","yl2lbQh203oxKI"],"created_at":1700000004.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"a9lDQfEmFm6j7R","rating":1500},{"id":"a","ticket_id":"xxRr5e4cmAfCrN","rating":1500,"state":"left"},{"id":"d","ticket_id":"yl2lbQh203oxKI","rating":1500,"backfilled":true}],"win_probability":0.5,"ordinal":1500.0},{"name":"orange","players":[{"id":"erased-cUUaY4GZlIHW33","ticket_id":"erased-cUUaY4GZlIHW33","rating":1500},{"id":"c","ticket_id":"lWhR1UqYMLI34Y","rating":1500}],"win_probability":0.5,"ordinal":1500.0}],"rated":true,"board":"elo","ended_at":1700000004.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1516.0,"xp":100},{"player_id":"a","before":1500.0,"after":1500.0},{"player_id":"d","before":1500.0,"after":1500.0,"xp":100},{"player_id":"erased-cUUaY4GZlIHW33","before":1500.0,"after":1484.0,"xp":25},{"player_id":"c","before":1500.0,"after":1484.0,"xp":25}]},"timeline":[{"at":1700000004.0,"type":"player_left","player_id":"a","detail":{"reason":"left"}},{"at":1700000004.0,"type":"backfilled","detail":{"backfill":"3950ca0bcce46a15","player_ids":["d"]}},{"at":1700000004.0,"type":"flagged","player_id":"Zoë","detail":{"kind":"speed","evidence":{"limit":1.5}}},{"at":1700000004.0,"type":"player_erased","player_id":"erased-cUUaY4GZlIHW33"}]}');
CREATE TABLE matchmaker_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT matchmaker_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "matchmaker_version" VALUES('2');
CREATE TABLE realms (
	realm TEXT NOT NULL, 
	identity TEXT NOT NULL, 
	PRIMARY KEY (realm)
);
INSERT INTO "realms" VALUES('default','4bbfUFraLoCn6k');
CREATE TABLE seats (
	match_number BIGINT NOT NULL, 
	position INTEGER NOT NULL, 
	realm TEXT NOT NULL, 
	ended_at DATETIME NOT NULL, 
	player_id TEXT NOT NULL, 
	ticket_id TEXT, 
	team TEXT NOT NULL, 
	role TEXT, 
	bot BOOLEAN NOT NULL, 
	guest BOOLEAN NOT NULL, 
	backfilled BOOLEAN NOT NULL, 
	state TEXT NOT NULL, 
	rating BIGINT NOT NULL, 
	win_probability DOUBLE NOT NULL, 
	rank INTEGER, 
	rating_before DOUBLE, 
	rating_after DOUBLE, 
	xp BIGINT, 
	PRIMARY KEY (match_number, position)
);
INSERT INTO "seats" VALUES(2,0,'default','2023-11-14 22:13:22.000000','Zoë','mBIHYjbV8SrSUE','blue',NULL,0,0,0,'present',1500,0.5,1,1500.0,1.65812336958842979585e+03,100);
INSERT INTO "seats" VALUES(2,1,'default','2023-11-14 22:13:22.000000','bob','8rMdErWpLRL75W','orange',NULL,0,0,0,'present',1500,0.5,2,1500.0,1.34187663041157020417e+03,25);
INSERT INTO "seats" VALUES(5,0,'default','2023-11-14 22:13:23.000000','Zoë','AReQcZC7SyCxSr','blue',NULL,0,0,0,'present',1500,0.5,1,1500.0,1.66231089503301700457e+03,100);
INSERT INTO "seats" VALUES(5,1,'default','2023-11-14 22:13:23.000000','bob','GIeZcOxQC78LP0','orange',NULL,0,0,0,'present',1500,0.5,2,1500.0,1.33768910496698299544e+03,25);
INSERT INTO "seats" VALUES(1,0,'default','2023-11-14 22:13:21.000000','Zoë','APvSC1ZYP6sNnm','blue',NULL,0,0,0,'present',1500,0.5,1,1500.0,1516.0,100);
INSERT INTO "seats" VALUES(1,1,'default','2023-11-14 22:13:21.000000','bob','HhJoKQT2JrY3v8','orange',NULL,0,0,0,'present',1500,0.5,2,1500.0,1484.0,25);
INSERT INTO "seats" VALUES(8,0,'default','2023-11-14 22:13:24.000000','d','yl2lbQh203oxKI','blue',NULL,0,0,1,'present',1500,1.0,NULL,NULL,NULL,NULL);
INSERT INTO "seats" VALUES(9,0,'default','2023-11-14 22:13:24.000000','Zoë','a9lDQfEmFm6j7R','blue',NULL,0,0,0,'present',1500,0.5,1,1500.0,1516.0,100);
INSERT INTO "seats" VALUES(9,1,'default','2023-11-14 22:13:24.000000','a','xxRr5e4cmAfCrN','blue',NULL,0,0,0,'left',1500,0.5,1,1500.0,1500.0,0);
INSERT INTO "seats" VALUES(9,2,'default','2023-11-14 22:13:24.000000','d','yl2lbQh203oxKI','blue',NULL,0,0,1,'present',1500,0.5,1,1500.0,1500.0,100);
INSERT INTO "seats" VALUES(9,3,'default','2023-11-14 22:13:24.000000','erased-cUUaY4GZlIHW33','erased-cUUaY4GZlIHW33','orange',NULL,0,0,0,'present',1500,0.5,2,1500.0,1484.0,25);
INSERT INTO "seats" VALUES(9,4,'default','2023-11-14 22:13:24.000000','c','lWhR1UqYMLI34Y','orange',NULL,0,0,0,'present',1500,0.5,2,1500.0,1484.0,25);
CREATE TABLE tickets (
	realm TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	player_id TEXT NOT NULL, 
	rating DOUBLE, 
	mu DOUBLE, 
	sigma DOUBLE, 
	queue TEXT NOT NULL, 
	status TEXT NOT NULL, 
	reason TEXT, 
	match_id TEXT, 
	waited DOUBLE NOT NULL, 
	requeues INTEGER NOT NULL, 
	arrival BIGINT NOT NULL, 
	ticket_rating BIGINT NOT NULL, 
	document TEXT, 
	PRIMARY KEY (realm, created_at, id, position)
);
INSERT INTO "tickets" VALUES('default','2023-11-14 22:13:21.000000','HhJoKQT2JrY3v8',0,'bob',1500.0,NULL,NULL,'elo','matched',NULL,'8709859cf4e33a22',0.0,0,2,1500,'{"queue":"elo","players":[{"id":"bob"}]}');
INSERT INTO "tickets" VALUES('default','2023-11-14 22:13:21.000000','APvSC1ZYP6sNnm',0,'Zoë',1500.0,NULL,NULL,'elo','matched',NULL,'8709859cf4e33a22',0.0,0,1,1500,'{"queue":"elo","players":[{"id":"Zoë"}]}');
INSERT INTO "tickets" VALUES('default','2023-11-14 22:13:22.000000','8rMdErWpLRL75W',0,'bob',1500.0,25.0,8.33333333333333392545e+00,'openskill','matched',NULL,'2d3190ab16a6c49e',0.0,0,4,1500,'{"queue":"openskill","players":[{"id":"bob"}]}');
INSERT INTO "tickets" VALUES('default','2023-11-14 22:13:22.000000','mBIHYjbV8SrSUE',0,'Zoë',1500.0,25.0,8.33333333333333392545e+00,'openskill','matched',NULL,'2d3190ab16a6c49e',0.0,0,3,1500,'{"queue":"openskill","players":[{"id":"Zoë"}]}');
INSERT INTO "tickets" VALUES('default','2023-11-14 22:13:23.000000','GIeZcOxQC78LP0',0,'bob',1500.0,NULL,350.0,'glicko2','matched',NULL,'6cab7978373f7164',0.0,0,6,1500,'{"queue":"glicko2","players":[{"id":"bob"}]}');
INSERT INTO "tickets" VALUES('default','2023-11-14 22:13:23.000000','AReQcZC7SyCxSr',0,'Zoë',1500.0,NULL,350.0,'glicko2','matched',NULL,'6cab7978373f7164',0.0,0,5,1500,'{"queue":"glicko2","players":[{"id":"Zoë"}]}');
INSERT INTO "tickets" VALUES('default','2023-11-14 22:13:24.000000','a9lDQfEmFm6j7R',0,'Zoë',1500.0,NULL,NULL,'teams','matched',NULL,'48af8fe043ef9a21',0.0,0,7,1500,'{"queue":"teams","players":[{"id":"Zoë"}]}');
INSERT INTO "tickets" VALUES('default','2023-11-14 22:13:24.000000','xxRr5e4cmAfCrN',0,'a',1500.0,NULL,NULL,'teams','matched',NULL,'48af8fe043ef9a21',0.0,0,8,1500,'{"queue":"teams","players":[{"id":"a"}]}');
INSERT INTO "tickets" VALUES('default','2023-11-14 22:13:24.000000','lWhR1UqYMLI34Y',0,'c',1500.0,NULL,NULL,'teams','matched',NULL,'48af8fe043ef9a21',0.0,0,10,1500,'{"queue":"teams","players":[{"id":"c"}]}');
INSERT INTO "tickets" VALUES('default','2023-11-14 22:13:24.000000','yl2lbQh203oxKI',0,'d',1500.0,NULL,NULL,'teams','matched',NULL,'3950ca0bcce46a15',0.0,0,11,1500,'{"queue":"teams","players":[{"id":"d"}]}');
CREATE TABLE timeline (
	match_number BIGINT NOT NULL, 
	position INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	type TEXT NOT NULL, 
	player_id TEXT, 
	detail TEXT, 
	PRIMARY KEY (match_number, position)
);
INSERT INTO "timeline" VALUES(1,0,'2023-11-14 22:13:23.000000','invalidated',NULL,'{"by":"mod","reason":"win trading"}');
INSERT INTO "timeline" VALUES(9,0,'2023-11-14 22:13:24.000000','player_left','a','{"reason":"left"}');
INSERT INTO "timeline" VALUES(9,1,'2023-11-14 22:13:24.000000','backfilled',NULL,'{"backfill":"3950ca0bcce46a15","player_ids":["d"]}');
INSERT INTO "timeline" VALUES(9,2,'2023-11-14 22:13:24.000000','flagged','Zoë','{"kind":"speed","evidence":{"limit":1.5}}');
INSERT INTO "timeline" VALUES(9,3,'2023-11-14 22:13:24.000000','player_erased','erased-cUUaY4GZlIHW33',NULL);
CREATE INDEX matches_by_end ON matches (realm, ended_at);
CREATE INDEX seats_by_player ON seats (player_id, realm, ended_at, match_number);
CREATE INDEX adjustments_by_player ON adjustments (player_id, realm, at);
CREATE INDEX adjustments_by_time ON adjustments (realm, at);
CREATE INDEX ledger_by_time ON ledger (realm, at);
CREATE INDEX ledger_changes_by_name ON ledger_changes (name);
CREATE INDEX ledger_values_by_number ON ledger_values (realm, number);
CREATE INDEX tickets_by_player ON tickets (player_id, realm, created_at);
