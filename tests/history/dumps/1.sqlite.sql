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
INSERT INTO "adjustments" VALUES('default','1798276777301-0',0,'2023-11-14 22:13:23.000000','invalidate','elo','6f709f5ad236c8bf','Zoë',1516.0,1500.0);
INSERT INTO "adjustments" VALUES('default','1798276777301-0',1,'2023-11-14 22:13:23.000000','invalidate','elo','6f709f5ad236c8bf','bob',1484.0,1500.0);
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
INSERT INTO "matches" VALUES(1,'default','6f709f5ad236c8bf','elo','finished',NULL,'elo',NULL,1,0,1,NULL,'2023-11-14 22:13:21.000000',NULL,'2023-11-14 22:13:21.000000',1,'{"id":"6f709f5ad236c8bf","queue":"elo","status":"finished","player_ids":["Zoë","bob"],"ticket_ids":["MccQx1glxy75LX","JvCIm9aND2hmav"],"created_at":1700000001.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"MccQx1glxy75LX","rating":1500}],"win_probability":0.5,"ordinal":1500.0},{"name":"orange","players":[{"id":"bob","ticket_id":"JvCIm9aND2hmav","rating":1500}],"win_probability":0.5,"ordinal":1500.0}],"rated":true,"board":"elo","ended_at":1700000001.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1516.0,"xp":100},{"player_id":"bob","before":1500.0,"after":1484.0,"xp":25}],"invalidated":true},"timeline":[{"at":1700000003.0,"type":"invalidated","detail":{"by":"mod","reason":"win trading"}}]}');
INSERT INTO "matches" VALUES(2,'default','c57f9fffc6ee0dc8','openskill','finished',NULL,'openskill',NULL,1,0,0,NULL,'2023-11-14 22:13:22.000000',NULL,'2023-11-14 22:13:22.000000',0,'{"id":"c57f9fffc6ee0dc8","queue":"openskill","status":"finished","player_ids":["Zoë","bob"],"ticket_ids":["ySboKAZS77c4xH","wK0WIqjtAZGpJc"],"created_at":1700000002.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"ySboKAZS77c4xH","rating":1500,"mu":25.0,"sigma":8.333333333333334}],"win_probability":0.5,"ordinal":0.0},{"name":"orange","players":[{"id":"bob","ticket_id":"wK0WIqjtAZGpJc","rating":1500,"mu":25.0,"sigma":8.333333333333334}],"win_probability":0.5,"ordinal":0.0}],"rated":true,"board":"openskill","ended_at":1700000002.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1658.1233695884298,"xp":100,"mu":2.6353894931404973,"sigma":-0.2674319197896544},{"player_id":"bob","before":1500.0,"after":1341.8766304115702,"xp":25,"mu":-2.6353894931404973,"sigma":-0.2674319197896544}]}}');
INSERT INTO "matches" VALUES(4,'default','99395e701c55499a','glicko2','finished',NULL,'glicko2',NULL,1,0,0,NULL,'2023-11-14 22:13:23.000000',NULL,'2023-11-14 22:13:23.000000',0,'{"id":"99395e701c55499a","queue":"glicko2","status":"finished","player_ids":["Zoë","bob"],"ticket_ids":["gRjaAePVuu4xaQ","xVuZJr2yV6oBbG"],"created_at":1700000003.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"gRjaAePVuu4xaQ","rating":1500,"deviation":350.0}],"win_probability":0.5,"ordinal":1500.0},{"name":"orange","players":[{"id":"bob","ticket_id":"xVuZJr2yV6oBbG","rating":1500,"deviation":350.0}],"win_probability":0.5,"ordinal":1500.0}],"rated":true,"board":"glicko2","ended_at":1700000003.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1662.310895033017,"xp":100,"deviation":-59.68103798208239,"volatility":-3.246276514615176e-7},{"player_id":"bob","before":1500.0,"after":1337.689104966983,"xp":25,"deviation":-59.68103798208239,"volatility":-3.246276514615176e-7}]}}');
INSERT INTO "matches" VALUES(6,'default','abca32932ced026d','teams','finished',NULL,'elo',NULL,1,0,0,NULL,'2023-11-14 22:13:24.000000',NULL,'2023-11-14 22:13:24.000000',3,'{"id":"abca32932ced026d","queue":"teams","status":"finished","player_ids":["Zoë","a","b","c","d"],"ticket_ids":["W6ivlkHcYZEP0R","zTxUx8yP987Pj0","g7gzOr5YTrDKk4","qBpnJfyAwj7W5u","xTmf1zFCpFDL5d"],"created_at":1700000004.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"W6ivlkHcYZEP0R","rating":1500},{"id":"c","ticket_id":"qBpnJfyAwj7W5u","rating":1500}],"win_probability":0.5,"ordinal":1500.0},{"name":"orange","players":[{"id":"a","ticket_id":"zTxUx8yP987Pj0","rating":1500,"state":"left"},{"id":"b","ticket_id":"g7gzOr5YTrDKk4","rating":1500},{"id":"d","ticket_id":"xTmf1zFCpFDL5d","rating":1500,"backfilled":true}],"win_probability":0.5,"ordinal":1500.0}],"rated":true,"board":"elo","ended_at":1700000004.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1516.0,"xp":100},{"player_id":"c","before":1500.0,"after":1516.0,"xp":100},{"player_id":"a","before":1500.0,"after":1484.0},{"player_id":"b","before":1500.0,"after":1484.0,"xp":25},{"player_id":"d","before":1500.0,"after":1500.0,"xp":25}]},"timeline":[{"at":1700000004.0,"type":"player_left","player_id":"a","detail":{"reason":"left"}},{"at":1700000004.0,"type":"backfilled","detail":{"backfill":"fe887510746120b2","player_ids":["d"]}},{"at":1700000004.0,"type":"flagged","player_id":"Zoë","detail":{"kind":"speed","evidence":{"limit":1.5}}}]}');
INSERT INTO "matches" VALUES(7,'default','fe887510746120b2','teams','finished','parent_ended','elo',NULL,0,0,0,'abca32932ced026d','2023-11-14 22:13:24.000000',NULL,'2023-11-14 22:13:24.000000',0,'{"id":"fe887510746120b2","queue":"teams","status":"finished","player_ids":["d"],"ticket_ids":["xTmf1zFCpFDL5d"],"created_at":1700000004.0,"backfill_of":"abca32932ced026d","teams":[{"name":"orange","players":[{"id":"d","ticket_id":"xTmf1zFCpFDL5d","rating":1500,"backfilled":true}],"win_probability":1.0,"ordinal":1500.0}],"rated":false,"board":"elo","ended_at":1700000004.0,"reason":"parent_ended"}');
CREATE TABLE matchmaker_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT matchmaker_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "matchmaker_version" VALUES('1');
CREATE TABLE realms (
	realm TEXT NOT NULL, 
	identity TEXT NOT NULL, 
	PRIMARY KEY (realm)
);
INSERT INTO "realms" VALUES('default','ebXXBJM96Ku5hx');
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
INSERT INTO "seats" VALUES(2,0,'default','2023-11-14 22:13:22.000000','Zoë','ySboKAZS77c4xH','blue',NULL,0,0,0,'present',1500,0.5,1,1500.0,1.65812336958842979585e+03,100);
INSERT INTO "seats" VALUES(2,1,'default','2023-11-14 22:13:22.000000','bob','wK0WIqjtAZGpJc','orange',NULL,0,0,0,'present',1500,0.5,2,1500.0,1.34187663041157020417e+03,25);
INSERT INTO "seats" VALUES(4,0,'default','2023-11-14 22:13:23.000000','Zoë','gRjaAePVuu4xaQ','blue',NULL,0,0,0,'present',1500,0.5,1,1500.0,1.66231089503301700457e+03,100);
INSERT INTO "seats" VALUES(4,1,'default','2023-11-14 22:13:23.000000','bob','xVuZJr2yV6oBbG','orange',NULL,0,0,0,'present',1500,0.5,2,1500.0,1.33768910496698299544e+03,25);
INSERT INTO "seats" VALUES(1,0,'default','2023-11-14 22:13:21.000000','Zoë','MccQx1glxy75LX','blue',NULL,0,0,0,'present',1500,0.5,1,1500.0,1516.0,100);
INSERT INTO "seats" VALUES(1,1,'default','2023-11-14 22:13:21.000000','bob','JvCIm9aND2hmav','orange',NULL,0,0,0,'present',1500,0.5,2,1500.0,1484.0,25);
INSERT INTO "seats" VALUES(6,0,'default','2023-11-14 22:13:24.000000','Zoë','W6ivlkHcYZEP0R','blue',NULL,0,0,0,'present',1500,0.5,1,1500.0,1516.0,100);
INSERT INTO "seats" VALUES(6,1,'default','2023-11-14 22:13:24.000000','c','qBpnJfyAwj7W5u','blue',NULL,0,0,0,'present',1500,0.5,1,1500.0,1516.0,100);
INSERT INTO "seats" VALUES(6,2,'default','2023-11-14 22:13:24.000000','a','zTxUx8yP987Pj0','orange',NULL,0,0,0,'left',1500,0.5,2,1500.0,1484.0,0);
INSERT INTO "seats" VALUES(6,3,'default','2023-11-14 22:13:24.000000','b','g7gzOr5YTrDKk4','orange',NULL,0,0,0,'present',1500,0.5,2,1500.0,1484.0,25);
INSERT INTO "seats" VALUES(6,4,'default','2023-11-14 22:13:24.000000','d','xTmf1zFCpFDL5d','orange',NULL,0,0,1,'present',1500,0.5,2,1500.0,1500.0,25);
INSERT INTO "seats" VALUES(7,0,'default','2023-11-14 22:13:24.000000','d','xTmf1zFCpFDL5d','orange',NULL,0,0,1,'present',1500,1.0,NULL,NULL,NULL,NULL);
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
INSERT INTO "timeline" VALUES(6,0,'2023-11-14 22:13:24.000000','player_left','a','{"reason":"left"}');
INSERT INTO "timeline" VALUES(6,1,'2023-11-14 22:13:24.000000','backfilled',NULL,'{"backfill":"fe887510746120b2","player_ids":["d"]}');
INSERT INTO "timeline" VALUES(6,2,'2023-11-14 22:13:24.000000','flagged','Zoë','{"kind":"speed","evidence":{"limit":1.5}}');
CREATE INDEX matches_by_end ON matches (realm, ended_at);
CREATE INDEX seats_by_player ON seats (player_id, realm, ended_at, match_number);
CREATE INDEX adjustments_by_player ON adjustments (player_id, realm, at);
CREATE INDEX adjustments_by_time ON adjustments (realm, at);
