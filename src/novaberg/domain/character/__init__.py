"""Who the character is and wants to be: profiles, wheels, goals and curiosity."""
