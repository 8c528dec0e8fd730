CREATE TABLE opportunity (id INT PRIMARY KEY, company VARCHAR(40), type VARCHAR(40), status VARCHAR(20), external_id VARCHAR(20));
CREATE TABLE research_profile_flash (opportunity_id INT, trust_level VARCHAR(20), tone VARCHAR(20), why_lost TEXT);
CREATE TABLE message_event (opportunity_id INT, message_id VARCHAR(20), type VARCHAR(20), timestamp DATETIME(6), is_followup BIT, is_reminder TINYINT, automatic_response TINYINT, is_deleted TINYINT);
CREATE TABLE message (message_id VARCHAR(20), lang VARCHAR(8), text TEXT);
CREATE TABLE company_business_info (company VARCHAR(40), info_type VARCHAR(20), info_data TEXT, is_draft TINYINT, ver_num INT);
CREATE TABLE insurance_stage_data (external_id VARCHAR(20), ly_price DECIMAL(9,2), price DECIMAL(9,2), max_discount DECIMAL(4,1), loyalty_duration INT, manufacture_year INT);
CREATE TABLE research_turn_state_flash (opportunity_id INT, sequence_number INT, persuasion_score DECIMAL(3,2), commitment_level INT);
CREATE TABLE persuasive_score (opportunity_id INT, user_message_id VARCHAR(20), score DECIMAL(3,2), reason TEXT);

INSERT INTO opportunity VALUES (1, 'Insurance', 'Insurance Renewal', 'ClosedWon', 'x1'), (2, 'Bits & Bob''s', 'Abandoned Cart US', 'open', NULL);
INSERT INTO research_profile_flash VALUES (1, 'Skeptical', NULL, 'gives the outcome away');
INSERT INTO message_event VALUES
  (1, 'a', 'inbound', '2025-01-06 10:00', 0, NULL, 0, NULL),
  (1, 'b', 'OUTBOUND', '2025-01-06 09:00', 1, 1, 0, 0),
  (1, 'c', 'inbound', '2025-01-06 11:00', 0, 0, 0, 1),
  (1, 'd', 'note', '2025-01-06 12:00', 0, 0, 0, 0);
INSERT INTO message VALUES ('a', 'he', 'יקר לי'), ('b', 'he', 'לחדש?'), ('b', 'en_US', 'Renew for $1,200.50? 🚗'), ('c', 'en_US', 'deleted'), ('d', 'en_US', 'internal');
INSERT INTO company_business_info VALUES
  ('Insurance', 'business_rules', 'old', 0, 1), ('Insurance', 'business_rules', 'Be brief.', 0, 2),
  ('Insurance', 'business_rules', 'draft', 1, 3), ('Insurance', 'faq', 'other', 0, 4);
INSERT INTO insurance_stage_data VALUES ('x1', 1100, 1200.50, 12.5, 3, NULL);
INSERT INTO research_turn_state_flash VALUES (1, 2, 0.75, 4), (1, 1, 0.25, 1);
INSERT INTO persuasive_score VALUES (1, 'a', 0.25, 'objects to the price');
